import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { connect } from "node:net";
import { createServer } from "node:tls";
import { ChatBedrockConverse } from "@langchain/aws";
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import { createDeepAgent } from "deepagents";
import fc from "fast-check";
import { tool } from "langchain";
import { generate } from "selfsigned";
import sharp from "sharp";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import {
  type BedrockMock,
  FORBIDDEN,
  MOCK_MODEL,
  startBedrockMock,
} from "../../../../test/bedrock-mock/bedrock-mock";
import { latch } from "../../../../test/harness/until";
import { builtInFixes } from "../../harness/built-in-fixes";
import { explainModelError } from "../explain-model-error";
import { modelMiddleware } from "../model-middleware";
import { noticesOf, shortfallOf, usageOf } from "../reply-record";
import { resolveModel } from "../resolve-model";
import { toBedrockMessage } from "./to-bedrock-message";

let mock: BedrockMock;
let paid: number[];

beforeEach(async () => {
  paid = [];
  mock = await startBedrockMock();
  for (const [name, value] of Object.entries({ ...mock.env, AWS_MAX_ATTEMPTS: "1" })) vi.stubEnv(name, value);
});

afterEach(async () => {
  vi.unstubAllEnvs();
  await mock.close();
});

const pay = tool(({ amount }) => void paid.push(amount) ?? "", {
  name: "pay",
  description: "Pay.",
  schema: z.object({ amount: z.number() }),
});

/** Returns a function that sends a message on one thread, streaming as the worker does, and gives the reply. */
async function thread({ model = MOCK_MODEL, modelOptions, ...options } = {}) {
  const agent = createDeepAgent({
    model: (await resolveModel({ model, modelOptions })).model,
    tools: [pay],
    middleware: [builtInFixes, ...modelMiddleware({ backOffMs: 1 })],
    checkpointer: new MemorySaver(),
    ...options,
  });
  return async (content = "Hello", listener = {}) => {
    const callbacks = [{ name: "streaming", lc_prefer_streaming: true, ...listener }];
    const config = { configurable: { thread_id: "t" }, callbacks };
    return (await agent.invoke({ messages: [new HumanMessage(content)] }, config)).messages.at(-1);
  };
}

const failureOf = async (send) => explainModelError(await send().catch((error) => error));
const fault = (status, type, message = "No.") => ({ error: { status, type, message } });
const call = (amount) => ({ name: "pay", args: { amount } });
const lastBlocks = () => mock.requests.at(-1).body.messages.flatMap(({ content }) => content);

const blank = (width, height) => sharp({ create: { width, height, channels: 3, background: "red" } });
const base64 = (bytes) => Buffer.from(bytes).toString("base64");
const picture = async (width, height) => base64(await blank(width, height).png().toBuffer());

describe("ids, regions and credentials", () => {
  test.each([
    [MOCK_MODEL, {}, "ap-southeast-2"],
    ["bedrock:us.anthropic.claude-sonnet-4-6", { region: "us-west-2" }, "us-west-2"],
    ["bedrock:global.anthropic.claude-sonnet-4-6", {}, "ap-southeast-2"],
    ["bedrock:arn:aws:bedrock:eu-west-1:123456789012:application-inference-profile/a1b2", {}, "eu-west-1"],
  ])("%s is called in its region, with caching", async (model, modelOptions, region) => {
    expect((await (await thread({ model, modelOptions }))()).text).toBe("Hello from the mock.");
    const [request] = mock.requests;
    expect(`bedrock:${request.modelId}`).toBe(model);
    expect(request.authorization).toContain(`/${region}/bedrock/`);
    expect(request.body.inferenceConfig.maxTokens).toBe(8192);
    expect(lastBlocks().at(-1)).toHaveProperty("cachePoint");
  });

  test("an API key is sent as a bearer token", async () => {
    vi.stubEnv("AWS_BEARER_TOKEN_BEDROCK", "a-key");
    await (await thread())();
    expect(mock.requests[0].authorization).toBe("Bearer a-key");
  });

  test("a model that refuses caching and our token limit is asked again without them, once", async () => {
    const send = await thread({ model: "bedrock:anthropic.claude-3-haiku-20240307-v1:0" });
    await send();
    await send();
    expect([mock.refusals.length, mock.requests.length]).toEqual([2, 2]);
    expect(mock.requests[1].body.inferenceConfig.maxTokens).toBe(4096);
  });
});

describe("a failure says what to do", () => {
  test.each([
    [fault(403, "ExpiredTokenException", "The security token is expired"), "credentials have expired: renew"],
    [fault(403, "UnrecognizedClientException"), "did not accept the credentials"],
    [fault(403, "AccessDeniedException"), "allow bedrock:InvokeModel"],
    [
      fault(404, "ResourceNotFoundException", "Model use case details have not been submitted"),
      "use-case form",
    ],
  ])("%j", async (reply, advice) => {
    mock.queue(reply);
    expect(await failureOf(await thread())).toContain(advice);
    expect(mock.requests).toHaveLength(1);
  });

  test("no credentials", async () => {
    vi.stubEnv("AWS_ACCESS_KEY_ID", undefined);
    expect(await failureOf(await thread())).toMatch(/^No AWS credentials were found/);
  });

  test("a profile of another region", async () => {
    vi.stubEnv("AWS_REGION", "eu-west-1");
    expect(await failureOf(await thread())).toContain(
      "or the model to bedrock:eu.anthropic.claude-haiku-4-5",
    );
  });

  test("an id that needs a profile", async () => {
    const send = await thread({ model: MOCK_MODEL.replace("au.", "") });
    expect(await failureOf(send)).toContain(`set the model to ${MOCK_MODEL},`);
  });

  test("throttling that does not end", async () => {
    mock.queue(...Array(9).fill(fault(429, "ThrottlingException")));
    expect(await failureOf(await thread())).toContain("throttling this account");
    expect(mock.requests).toHaveLength(5);
  });
});

describe("retries", () => {
  const half = { text: "Half a", toolCalls: [call(18)] };
  test.each([
    fault(429, "ThrottlingException"),
    fault(424, "ModelErrorException"),
    fault(500, "InternalServerException"),
    fault(503, "ServiceUnavailableException"),
    { ...half, breakWith: "exception" },
    { ...half, breakWith: "reset" },
    { ...half, breakWith: "silence" },
  ])("nothing is kept of %j", async (broken) => {
    mock.queue(broken, broken, { text: "Whole." });
    expect((await (await thread())()).text).toBe("Whole.");
    expect(paid).toEqual([]);
    expect(mock.requests[2].body).toEqual(mock.requests[0].body);
  });

  test("a stream that stalls is given up", async () => {
    mock.queue({ text: "Half a", holdUntil: new Promise(() => {}) }, { text: "Whole." });
    expect((await (await thread({ modelOptions: { streamIdleTimeout: 500 } }))()).text).toBe("Whole.");
  });

  test("a stream that is silent for five minutes is not", async () => {
    const held = latch();
    mock.queue({ text: "Thought through.", holdUntil: held.opened });
    const send = await thread();
    vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
    onTestFinished(() => vi.useRealTimers());
    const heard = latch();
    const reply = send("Think", { handleLLMNewToken: (token) => token === "through." && heard.open() });
    await heard.opened;
    await vi.advanceTimersByTimeAsync(5 * 60_000);
    held.open();
    expect((await reply).text).toBe("Thought through.");
  });

  test.each([
    fault(400, "ValidationException", "Input is too long for requested model."),
    fault(
      400,
      "ValidationException",
      "Input Tokens Exceeded: Number of input tokens exceeds maximum length.",
    ),
    fault(400, "exceed_context_size_error", "request (9000 tokens) exceeds the available context size"),
    { text: "Half a", stopReason: "model_context_window_exceeded" },
  ])("a thread that the model finds too long is summarised: %j", async (overflow) => {
    const send = await thread();
    for (let i = 0; i < 4; i++) await send();
    mock.queue(overflow, { text: "In short." });
    expect((await send()).text).toBe("Hello from the mock.");
    expect(lastBlocks()[0].text).toContain("In short.");
    expect(mock.refusals).toEqual([]);
  });
});

describe("a tool call that was cut off never runs", () => {
  const cut = (json, stopReason = "max_tokens") => ({
    toolCalls: [call(1), { name: "pay", json }],
    stopReason,
  });

  test.each([cut('{"amount":18'), cut(""), cut('{"amount":18', "tool_use")])("%j", async (reply) => {
    mock.queue(reply, { toolCalls: [call(180)] });
    await (await thread())();
    expect(paid).toEqual([180]);
    expect(JSON.stringify(mock.requests[1].body.messages)).toContain("none of them ran");
  });

  test("its tokens are still counted", async () => {
    mock.queue(cut('{"amount":18'));
    const { output } = usageOf(await (await thread())());
    expect(output).toBe(mock.requests[0].usage.outputTokens + mock.requests[1].usage.outputTokens);
  });

  test("the run fails if it keeps happening", async () => {
    mock.queue(...Array(3).fill(cut('{"amount":18')));
    expect(await failureOf(await thread())).toContain("raise maxTokens");
    expect(paid).toEqual([]);
  });

  test("text that was cut off is kept, and marked", async () => {
    mock.queue({ text: "It was a dark and", stopReason: "max_tokens" });
    const reply = await (await thread())();
    expect([reply.text, shortfallOf(reply)]).toEqual(["It was a dark and", "cut_off"]);
  });
});

describe("the next request is valid", () => {
  test("after empty replies and results, with reasoning returned as it was signed", async () => {
    mock.queue({ reasoning: "Let me see.", text: "\n\nOn it.", toolCalls: [call(1)] });
    mock.queue({ reasoning: "", toolCalls: [call(2)] }, {}, { text: " \n" }, { reasoning: "Hm." });
    const send = await thread();
    for (const message of ["Pay", "Well?", "", "Hello?"]) await send(message);
    expect(mock.refusals).toEqual([]);
    const thoughts = lastBlocks().flatMap((block) => block.reasoningContent?.reasoningText.text ?? []);
    expect(thoughts).toEqual(["Let me see.", ""]);
    expect(lastBlocks()).toContainEqual({ text: "\n\nOn it." });
  });

  test("after a new system prompt has voided the reasoning", async () => {
    const checkpointer = new MemorySaver();
    mock.queue({ reasoning: "Old.", text: "One." }, { reasoning: "New.", text: "Two." });
    await (await thread({ checkpointer, systemPrompt: "Before" }))();
    const send = await thread({ checkpointer, systemPrompt: "After" });
    await send();
    await send();
    expect(mock.refusals).toHaveLength(1);
    expect(lastBlocks().flatMap((block) => block.reasoningContent?.reasoningText.text ?? [])).toEqual([
      "New.",
    ]);
  });

  test("after a tool has returned an image", async () => {
    const data = await picture(2, 2);
    const image = [{ type: "image", mimeType: "image/png", data }];
    mock.queue({ toolCalls: [{ name: "look" }] });
    await (await thread({ tools: [tool(() => image, { name: "look", schema: z.object({}) })] }))();
    const { content } = lastBlocks().find((block) => block.toolResult).toolResult;
    expect(content).toEqual([{ image: { format: "png", source: { bytes: data } } }]);
  });

  test("for any history, which LangChain alone does not manage", async () => {
    const text = fc.constantFrom("", " ", "\n", "Hello");
    const id = fc.constantFrom("a", "b", "call:0", "x".repeat(80));
    const calls = fc.array(fc.record({ id, name: fc.constantFrom("pay", "a.b"), args: fc.constant({}) }), {
      maxLength: 3,
    });
    const blocks = fc.array(
      fc.oneof(
        text.map((text) => ({ type: "text", text })),
        fc.constantFrom({ type: "reasoning", reasoning: "Unsigned" }, { type: "tool_use", id: "a" }),
      ),
      { maxLength: 3 },
    );
    const message = fc.oneof(
      text.map((content) => new HumanMessage(content)),
      fc
        .record({ content: fc.oneof(text, blocks), tool_calls: calls })
        .map((fields) => new AIMessage(fields)),
      fc
        .record({ content: fc.oneof(text, fc.constant([])), tool_call_id: id })
        .map((fields) => new ToolMessage(fields)),
    );
    const { model } = await resolveModel({ model: MOCK_MODEL });
    const union = { anyOf: [{ type: "object", properties: { a: { type: "string" } } }] };
    const tools = [pay, { type: "function", function: { name: "odd", description: "", parameters: union } }];
    const property = fc.asyncProperty(
      fc.array(message, { maxLength: 8 }),
      fc.boolean(),
      async (history, bind) => {
        const options = { cache_control: { type: "ephemeral" } };
        await (bind ? model.bindTools(tools) : model).invoke(history.map(toBedrockMessage), options);
      },
    );
    await fc.assert(property, { numRuns: 200 });

    const stock = new ChatBedrockConverse({ ...model.lc_kwargs });
    const history = [new HumanMessage("Hello"), new AIMessage(""), new HumanMessage("Well?")];
    await expect(stock.invoke(history)).rejects.toThrow("messages.1 is empty");
  });
});

test("each call reads all of the one before from the cache, even past a wide batch of tool calls", async () => {
  const send = await thread({ systemPrompt: "Be careful. ".repeat(1500) });
  await send();
  mock.queue({ toolCalls: Array.from({ length: 15 }, (_, i) => call(i)) });
  const reply = await send("Pay them all");
  const [first, second, third] = mock.requests.map(({ usage }) => usage);
  expect(second.cacheReadInputTokens).toBe(first.cacheWriteInputTokens);
  expect(third.cacheReadInputTokens).toBe(second.cacheReadInputTokens + second.cacheWriteInputTokens);
  expect(usageOf(reply)).toMatchObject({
    model: MOCK_MODEL,
    input: 0,
    cacheRead: third.cacheReadInputTokens,
    cacheWrite: third.cacheWriteInputTokens,
  });
});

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

test.each([
  { model: "bedrock:global.anthropic.claude-sonnet-5-5" },
  { modelOptions: { additionalModelRequestFields: { thinking: { type: "enabled", budget_tokens: 2000 } } } },
])("a response format is asked for where it cannot be forced: %j", async (options) => {
  const send = await thread({ ...options, responseFormat: z.object({ total: z.number() }) });
  mock.queue({ text: "It is 3." }, { toolCalls: [{ name: "extract-1", args: { total: 3 } }] });
  expect((await send()).text).toContain('{"total":3}');
  expect(mock.requests[0].body.system.at(-1).text).toBe("Always answer by calling one of the tools.");
  expect(mock.refusals).toHaveLength(1);
});

test("calls share one connection, whose certificate is checked", async () => {
  const { private: key, cert } = await generate([{ name: "commonName", value: "localhost" }], {
    keyType: "ec",
  });
  const port = Number(new URL(mock.env.AWS_ENDPOINT_URL_BEDROCK_RUNTIME).port);
  const greetings = [];
  const front = createServer({ key, cert, ALPNProtocols: ["h2"] }, (socket) => {
    greetings.push([socket.servername, socket.alpnProtocol]);
    const behind = connect(port, "127.0.0.1").on("error", () => {});
    socket
      .on("error", () => {})
      .pipe(behind)
      .pipe(socket);
  });
  await once(front.listen(0, "localhost"), "listening");
  onTestFinished(() => void front.close());
  vi.stubEnv("AWS_ENDPOINT_URL_BEDROCK_RUNTIME", `https://localhost:${front.address().port}`);
  const { model } = await resolveModel({ model: MOCK_MODEL, modelOptions: { maxRetries: 0 } });
  await expect(model.invoke("One")).rejects.toThrow(/certificate/);

  greetings.length = 0;
  vi.stubEnv("NODE_TLS_REJECT_UNAUTHORIZED", "0");
  for (const word of ["Two", "Three"]) {
    await model.invoke(word);
    // The connection is free once its stream has closed, a moment after the answer.
    await new Promise(setImmediate);
  }
  expect(mock.requests).toHaveLength(2);
  expect(greetings).toEqual([["localhost", "h2"]]);
});
