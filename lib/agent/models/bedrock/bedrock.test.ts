import { once } from "node:events";
import { connect } from "node:net";
import { createServer } from "node:tls";
import { ChatBedrockConverse } from "@langchain/aws";
import { AIMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import { MemorySaver } from "@langchain/langgraph";
import fc from "fast-check";
import { tool } from "langchain";
import { generate } from "selfsigned";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import {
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
import { MOCK_MODEL } from "../../../../test/bedrock-mock/bedrock-mock";
import { latch } from "../../../../test/harness/until";
import { shortfallOf, usageOf } from "../reply-record";
import { resolveModel } from "../resolve-model";
import { toBedrockMessage } from "./to-bedrock-message";

useBedrockMock();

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
