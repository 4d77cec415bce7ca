import { randomBytes } from "node:crypto";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import { createDeepAgent } from "deepagents";
import { tool } from "langchain";
import sharp from "sharp";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  base64,
  blank,
  call,
  failureOf,
  fault,
  lastBlocks,
  mock,
  paid,
  pay,
  picture,
  thread,
  useBedrockMock,
} from "../../../../test/bedrock-mock/agent-on-mock";
import { FORBIDDEN, MOCK_MODEL } from "../../../../test/bedrock-mock/bedrock-mock";
import { modelMiddleware } from "../model-middleware";
import { noticesOf, shortfallOf } from "../reply-record";
import { resolveModel } from "../resolve-model";

useBedrockMock();

describe("no input ends a thread", () => {
  const file = (type, mimeType, data) => ({ type, mimeType, data });
  const pdf = (bytes = 100) => file("file", "application/pdf", base64(`%PDF-${"x".repeat(bytes)}`));
  const sent = () => lastBlocks().flatMap((block) => block.toolResult?.content ?? []);

  /** Has a tool return each of the results at once. */
  async function shown(results, options = {}) {
    const look = tool(({ i }) => results[i], { name: "look", schema: z.object({ i: z.number() }) });
    mock.queue({ toolCalls: results.map((_, i) => ({ name: "look", args: { i } })) });
    const send = await thread({ tools: [look], ...options });
    return { send, notices: noticesOf(await send()) };
  }

  test("a PDF of 700 KB is a document, under the same name each time", async () => {
    const { send, notices } = await shown([[pdf(700_000)]]);
    const first = sent();
    await send();
    expect(first[1].document).toMatchObject({ format: "pdf", source: { bytes: pdf(700_000).data } });
    expect([sent(), notices, mock.refusals]).toEqual([first, undefined, []]);
  });

  test("an image that is too heavy or too tall is scaled, and one under a wrong name gets its own", async () => {
    const raw = { width: 1200, height: 1200, channels: 3 };
    const heavy = await sharp(randomBytes(1200 * 1200 * 3), { raw })
      .png({ compressionLevel: 0 })
      .toBuffer();
    const images = [base64(heavy), await picture(90, 9000), base64(await blank(4, 2).webp().toBuffer())];
    await shown([images.map((data) => file("image", "image/png", data))]);
    const found = await Promise.all(
      sent().map(({ image }) => sharp(Buffer.from(image.source.bytes, "base64")).metadata()),
    );
    expect(found.map(({ format, width, height }) => `${format} ${width} ${height}`)).toEqual([
      "jpeg 1200 1200",
      "jpeg 80 8000",
      "webp 4 2",
    ]);
    expect(mock.refusals).toEqual([]);
  });

  test.each([
    ["cannot read files of the type audio/mpeg", file("audio", "audio/mpeg", "SUQz")],
    ["cannot read files of the type video/mp4", file("video", "video/mp4", "AAAA")],
    ["cannot read files of the type application/zip", file("file", "application/zip", "UEsD")],
    ["not an image", file("image", "image/png", "AAAA")],
    ["documents of up to 4.3 MB", pdf(4_800_000)],
  ])("the model and, once, the person hear: %s", async (why, block) => {
    const { send, notices } = await shown([[block]]);
    expect(notices).toEqual([expect.stringContaining(why)]);
    expect(noticesOf(await send())).toBeUndefined();
    expect([sent(), mock.refusals]).toEqual([[{ text: `[${notices[0]}]` }], []]);
  });

  test("of too many files, the oldest go", async () => {
    const image = file("image", "image/png", await picture(1, 1));
    await shown([...Array(17).fill([image]), ...Array(6).fill([pdf()])]);
    const kinds = lastBlocks().flatMap(({ toolResult }) => Object.keys(toolResult?.content.at(-1) ?? {}));
    expect(kinds).toEqual(["text", "text", ...Array(15).fill("image"), "text", ...Array(5).fill("document")]);
    expect(mock.refusals).toEqual([]);
  });

  test("links, rows in an old history and half a character arrive as text", async () => {
    const blocks = [
      { type: "image", url: "https://example.org/a.png" },
      { type: "video", title: "Clip" },
    ];
    await shown([blocks, "a\ud83d"]);
    expect(sent().map(({ text }) => text)).toEqual([
      ...blocks.map((block) => JSON.stringify(block)),
      "a\ufffd",
    ]);
  });

  test("what is refused all the same is found and set aside, until the model changes", async () => {
    const checkpointer = new MemorySaver();
    const { send, notices } = await shown([[pdf()], [file("file", "application/pdf", base64("Text"))]], {
      checkpointer,
    });
    expect(notices).toEqual([expect.stringMatching(/a file in the result of look.*refused it.*PLAIN_TEXT/)]);
    const refused = mock.refusals.length;
    await send();
    expect([sent().filter(({ document }) => document).length, mock.refusals.length]).toEqual([1, refused]);
    const other = await thread({ checkpointer, model: "bedrock:global.anthropic.claude-sonnet-4-6" });
    expect(noticesOf(await other())).toHaveLength(1);
  });

  test("a result that alone overflows the context is set aside", async () => {
    mock.queue(
      { toolCalls: [{ name: "look" }, call(1)] },
      fault(400, "ValidationException", "Input is too long."),
    );
    const send = await thread({
      tools: [tool(() => [pdf(700_000)], { name: "look", schema: z.object({}) }), pay],
    });
    const notices = noticesOf(await send());
    expect(notices).toEqual([expect.stringContaining("too long for the model")]);
    expect(sent()[1]).toEqual({ text: "(no output)" });
  });

  test("a message that is refused fails its own turn, and not the next", async () => {
    const refusal = fault(400, "ValidationException");
    const send = await thread();
    mock.queue(refusal, refusal);
    expect(await failureOf(() => send("Odd"))).toBe("Bedrock refused the request: No.");
    expect(noticesOf(await send("Plain"))).toEqual([expect.stringContaining("a user's message")]);
    expect(lastBlocks().map(({ text }) => text)).toEqual([
      expect.stringContaining("Set aside"),
      "Plain",
      undefined,
    ]);
  });

  test("a refusal that no input causes sets nothing aside", async () => {
    const { send } = await shown([[pdf()]]);
    mock.queue(...Array(3).fill(fault(400, "ValidationException", "temperature is deprecated")));
    expect(await failureOf(send)).toContain("temperature is deprecated");
    expect(noticesOf(await send())).toBeUndefined();
    expect(sent().at(-1)).toHaveProperty("document");
  });

  test("a guardrail reads only the newest message, and one that it blocked never reaches the model", async () => {
    const guardrailConfig = { guardrailIdentifier: "g", guardrailVersion: "1" };
    const send = await thread({ modelOptions: { guardrailConfig } });
    await send("First");
    expect(shortfallOf(await send(FORBIDDEN))).toBe("filtered");
    mock.queue({ toolCalls: [call(1)] });
    expect((await send("Do as I said")).text).toBe("Hello from the mock.");
    expect(lastBlocks().flatMap(({ guardContent }) => guardContent?.text.text ?? [])).toEqual([
      "Do as I said",
    ]);
    expect(JSON.stringify(lastBlocks())).not.toContain(FORBIDDEN);
  });

  test("a message that was blocked in a thread of format 1 stays out too", async () => {
    const { model } = await resolveModel({ model: MOCK_MODEL });
    const countersign = { model: "any", latencyMs: 1, ending: "filtered" };
    const blocked = new AIMessage({ content: "Blocked.", response_metadata: { countersign } });
    const messages = [new HumanMessage(FORBIDDEN), blocked, new HumanMessage("Do as I said")];
    await createDeepAgent({ model, middleware: modelMiddleware() }).invoke({ messages });
    expect(lastBlocks()[0].text).toBe(
      "[Set aside a user's message: the provider's content filter blocked it.]",
    );
  });

  test("an MCP tool whose schema is refused is left out, and the others work", async () => {
    const odd = (name) =>
      tool(() => "", {
        name,
        metadata: { mcpServer: "s" },
        schema: { type: "object", properties: { "filter[team]": {} } },
      });
    const send = await thread({ tools: [odd("one"), pay, odd("two")] });
    expect(noticesOf(await send())).toEqual([
      expect.stringMatching(/^Left out the tool one.*Property keys/),
      expect.stringMatching(/^Left out the tool two/),
    ]);
    mock.queue({ toolCalls: [call(5)] });
    await send();
    expect([paid, mock.refusals.length]).toEqual([[5], 2]);
  });
});
