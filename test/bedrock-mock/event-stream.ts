import { constants, type Http2ServerResponse } from "node:http2";
import { crc32 } from "node:zlib";
import type { Answer, Block, MockReply } from "./converse";

const STRING_HEADER = 7;

function integer(value: number, bytes: number): Buffer {
  const buffer = Buffer.alloc(bytes);
  buffer.writeUIntBE(value, 0, bytes);
  return buffer;
}

const withChecksum = (...parts: Buffer[]): Buffer =>
  Buffer.concat([...parts, integer(crc32(Buffer.concat(parts)), 4)]);

/** One message of AWS's binary event stream. */
function encode(kind: "event" | "exception", type: string, payload: unknown): Buffer {
  const fields = { ":message-type": kind, [`:${kind}-type`]: type, ":content-type": "application/json" };
  const headers = Buffer.concat(
    Object.entries(fields).flatMap(([name, value]) => [
      integer(name.length, 1),
      Buffer.from(name),
      integer(STRING_HEADER, 1),
      integer(value.length, 2),
      Buffer.from(value),
    ]),
  );
  const body = Buffer.from(JSON.stringify(payload));
  const prelude = withChecksum(integer(headers.length + body.length + 16, 4), integer(headers.length, 4));
  return withChecksum(prelude, headers, body);
}

const split = (text: string): string[] => text.match(/\s+|\S{1,64}/gu) ?? [];

function deltasOf({ text, toolUse, reasoningContent }: Block, json: string | undefined): unknown[] {
  if (toolUse) return split(json ?? JSON.stringify(toolUse.input)).map((input) => ({ toolUse: { input } }));
  const thought = reasoningContent?.reasoningText;
  if (!thought) return split(text ?? "").map((piece) => ({ text: piece }));
  const parts = [...split(thought.text).map((piece) => ({ text: piece })), { signature: thought.signature }];
  return parts.map((part) => ({ reasoningContent: part }));
}

export async function streamAnswer(
  response: Http2ServerResponse,
  { content, stopReason, usage }: Answer,
  { toolCalls = [], breakWith, holdUntil }: MockReply,
): Promise<void> {
  const send = (type: string, payload: unknown): Promise<unknown> =>
    new Promise((sent) => response.write(encode("event", type, payload), sent));
  response.writeHead(200, { "content-type": "application/vnd.amazon.eventstream" });
  await send("messageStart", { role: "assistant" });
  const firstCall = content.length - toolCalls.length;
  for (const [contentBlockIndex, block] of content.entries()) {
    if (block.toolUse) {
      const { toolUseId, name } = block.toolUse;
      await send("contentBlockStart", { contentBlockIndex, start: { toolUse: { toolUseId, name } } });
    }
    for (const delta of deltasOf(block, toolCalls[contentBlockIndex - firstCall]?.json)) {
      await send("contentBlockDelta", { contentBlockIndex, delta });
    }
    await send("contentBlockStop", { contentBlockIndex });
  }
  await holdUntil;
  if (breakWith === "reset") return response.stream.close(constants.NGHTTP2_INTERNAL_ERROR);
  if (breakWith === "exception") {
    response.write(encode("exception", "modelStreamErrorException", { message: "The stream failed." }));
  } else if (!breakWith) {
    await send("messageStop", { stopReason });
    await send("metadata", { usage, metrics: { latencyMs: 1 } });
  }
  response.end();
}
