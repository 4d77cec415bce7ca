import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import type { AddressInfo, Socket } from "node:net";
import { devNull } from "node:os";
import { json } from "node:stream/consumers";
import {
  type Answer,
  type Block,
  type ConverseBody,
  countTokens,
  type MockReply,
  type MockRequest,
  type ServiceError,
  type Usage,
} from "./converse";
import { streamAnswer } from "./event-stream";
import { PromptCache, prefixesOf, signatureOf } from "./prompt-cache";
import { refusalOf } from "./refusals";

export const MOCK_MODEL = "bedrock:au.anthropic.claude-haiku-4-5-20251001-v1:0";
const REGION = "ap-southeast-2";

type Responder = (request: MockRequest) => MockReply | Promise<MockReply>;

export type BedrockMock = {
  /** Variables that send a process's Bedrock calls here, and keep it from looking for real credentials. */
  env: Record<string, string>;
  /** The valid requests, each with its token counts once it is answered. */
  requests: (MockRequest & { usage?: Usage })[];
  /** Why it refused the others. A test should end with none. */
  refusals: string[];
  cache: PromptCache;
  /** Replies, or faults, for the next valid requests, ahead of the usual responder. */
  queue(...replies: MockReply[]): void;
  close(): Promise<void>;
};

function contentOf({ reasoning, text, toolCalls = [] }: MockReply, body: ConverseBody): Block[] {
  const content: Block[] = [];
  if (reasoning !== undefined) {
    const signature = signatureOf(prefixesOf(body).at(-1), reasoning);
    content.push({ reasoningContent: { reasoningText: { text: reasoning, signature } } });
  }
  if (text) content.push({ text });
  for (const { name, args = {}, id = `tooluse_${randomUUID()}` } of toolCalls) {
    content.push({ toolUse: { toolUseId: id, name, input: args } });
  }
  return content;
}

/** The word that the mock's guardrail blocks. */
export const FORBIDDEN = "forbidden-topic";

/** A guardrail reads the guarded blocks if there are any, and otherwise the text of the whole history. */
function isBlocked({ guardrailConfig, messages }: ConverseBody): boolean {
  const blocks = guardrailConfig ? messages.flatMap(({ content }) => content) : [];
  const guarded = blocks.flatMap(({ guardContent }) => guardContent?.text ?? []);
  return (guarded.length > 0 ? guarded : blocks).some(({ text }) => text?.includes(FORBIDDEN));
}

function sendError(response: Http2ServerResponse, { status, type, message }: ServiceError): void {
  response.writeHead(status, { "content-type": "application/json", "x-amzn-errortype": type });
  response.end(JSON.stringify({ message }));
}

/** Converse and ConverseStream on loopback, over the cleartext HTTP/2 that the AWS SDK speaks to it. */
export async function startBedrockMock(
  respond: Responder = () => ({ text: "Hello from the mock." }),
  { port = 0 } = {},
): Promise<BedrockMock> {
  const requests: BedrockMock["requests"] = [];
  const refusals: string[] = [];
  const queued: MockReply[] = [];
  const cache = new PromptCache();

  async function handle(incoming: Http2ServerRequest, response: Http2ServerResponse): Promise<void> {
    const [, model, stream] = /^\/model\/([^/]+)\/converse(-stream)?$/.exec(incoming.url) ?? [];
    if (!model) return sendError(response, { status: 404, type: "UnknownOperationException", message: "" });
    const request: BedrockMock["requests"][number] = {
      modelId: decodeURIComponent(model),
      streaming: Boolean(stream),
      authorization: incoming.headers.authorization ?? "",
      body: (await json(incoming)) as ConverseBody,
    };
    const refusal = await refusalOf(request, REGION);
    if (refusal) {
      refusals.push(refusal.message);
      return sendError(response, refusal);
    }
    requests.push(request);
    const blocked = isBlocked(request.body) && { text: "Blocked.", stopReason: "guardrail_intervened" };
    const reply: MockReply = blocked || (queued.shift() ?? (await respond(request)));
    if (reply.error) return sendError(response, reply.error);

    const content = contentOf(reply, request.body);
    const usage = cache.charge(request.modelId, request.body, blocked ? 0 : countTokens(content));
    request.usage = usage;
    const stopReason = reply.stopReason ?? (reply.toolCalls?.length ? "tool_use" : "end_turn");
    const answer: Answer = { content, stopReason, usage };
    response.setHeader("x-amzn-requestid", randomUUID());
    if (request.streaming) return streamAnswer(response, answer, reply);
    const output = { message: { role: "assistant", content } };
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ output, stopReason, usage, metrics: { latencyMs: 1 } }));
  }

  const sockets = new Set<Socket>();
  const server = createServer((incoming, response) => {
    handle(incoming, response).catch((error) => {
      if (response.headersSent) response.end();
      else sendError(response, { status: 400, type: "MockFailure", message: String(error) });
    });
  });
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.once("close", () => sockets.delete(socket)));
  });
  await once(server.listen(port, "127.0.0.1"), "listening");

  return {
    env: {
      COUNTERSIGN_MODEL: MOCK_MODEL,
      AWS_ENDPOINT_URL_BEDROCK_RUNTIME: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
      AWS_IGNORE_CONFIGURED_ENDPOINT_URLS: "false",
      AWS_REGION: REGION,
      AWS_ACCESS_KEY_ID: "dummy",
      AWS_SECRET_ACCESS_KEY: "dummy",
      AWS_EC2_METADATA_DISABLED: "true",
      AWS_CONFIG_FILE: devNull,
      AWS_SHARED_CREDENTIALS_FILE: devNull,
      AWS_PROFILE: "",
      AWS_SESSION_TOKEN: "",
      AWS_BEARER_TOKEN_BEDROCK: "",
      AWS_WEB_IDENTITY_TOKEN_FILE: "",
      AWS_CONTAINER_CREDENTIALS_RELATIVE_URI: "",
      AWS_CONTAINER_CREDENTIALS_FULL_URI: "",
    },
    requests,
    refusals,
    cache,
    queue: (...replies) => queued.push(...replies),
    async close() {
      server.close();
      for (const socket of sockets) socket.destroy();
      await once(server, "close");
    },
  };
}
