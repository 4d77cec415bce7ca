import { ChatBedrockConverse } from "@langchain/aws";
import { createSummarizationMiddleware, StateBackend } from "deepagents";
import { bedrockPromptCachingMiddleware, initChatModel, tool } from "langchain";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { threadUsage } from "@/lib/server/steps/list-steps";
import { createThread } from "@/lib/server/threads/messages";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { type BedrockMock, FORBIDDEN, MOCK_MODEL, startBedrockMock } from "../bedrock-mock/bedrock-mock";
import { useApp } from "../harness/app";
import {
  actionsOf,
  decideNext,
  fork,
  resultsOf,
  run,
  say,
  settled,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { member, otherMember } from "../harness/people";
import { call } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";
import { latch, until } from "../harness/until";

const app = useApp();

let mock: BedrockMock;
beforeEach(async () => {
  mock = await startBedrockMock();
  for (const [name, value] of Object.entries(mock.env)) vi.stubEnv(name, value);
});
afterEach(async () => {
  await mock.close();
  vi.unstubAllEnvs();
  expect(mock.refusals).toEqual([]);
});

const pays = (amount) => ({ toolCalls: [call("pay", { amount })] });

async function start(agent = {}, config = {}) {
  const { pay, acting, effects } = testTools();
  const tools = [pay, acting("quiet", () => ""), acting("hurry")];
  const interruptOn = { pay: true, hurry: { expiresIn: 1 } };
  await app.startWith({ agents: { test: { model: MOCK_MODEL, tools, interruptOn, ...agent } }, ...config });
  return effects;
}

test("the next request is valid whatever has happened on a thread", async () => {
  const effects = await start();
  mock.queue({ reasoning: "Careful.", toolCalls: [call("pay", { amount: 1 }), call("quiet")] }, {});
  const id = await run();
  expect(await decideNext(id, "reject")).toBe("idle");
  expect((await stepsOf(id)).at(-1).shortfall).toBe("empty");

  mock.queue({ toolCalls: [call("hurry")] });
  await say(id, "Let it expire");
  await until("it expires", async () => (await threadOf(id)).status === "idle");

  mock.queue(pays(2));
  await say(id, "Stop while it waits");
  await stopThread(member, { threadId: id });
  await settled(id);
  expect(await say(id, "Go on")).toBe("idle");

  const held = latch();
  const count = mock.requests.length;
  mock.queue({ text: "Half a", holdUntil: held.opened });
  const stopped = say(id, "Stop while it writes");
  await until("the reply begins", () => mock.requests.length > count);
  await stopThread(member, { threadId: id });
  await stopped;
  held.open();
  expect(await say(id, "Go on")).toBe("idle");

  for (const step of await stepsOf(id)) {
    expect(await threadOf(await fork(id, step, "From here"))).toMatchObject({ status: "idle" });
  }
  expect(effects).toEqual([{ tool: "quiet" }]);
});

test("a summary keeps the thread valid", async () => {
  const limits = { trigger: { type: "messages", value: 5 }, keep: { type: "messages", value: 2 } };
  await start({ middleware: [createSummarizationMiddleware({ backend: new StateBackend(), ...limits })] });
  mock.queue(...Array(2).fill({ toolCalls: [call("quiet"), call("quiet")] }));
  const id = await run();
  expect(await say(id, "More")).toBe("idle");
  expect(mock.requests.at(-1).body.messages[0].content[0].text).toContain("has been summarized");
});

test("a blocked message is in no summary and no saved history, and a blocked summary is not believed", async () => {
  await start({ modelOptions: { guardrailConfig: { guardrailIdentifier: "g", guardrailVersion: "1" } } });
  const tooLong = { error: { status: 400, type: "ValidationException", message: "Input is too long." } };
  const opening = () => JSON.stringify(mock.requests.at(-1).body.messages[0]);
  const id = await run();
  for (const text of [FORBIDDEN, "One", "Two", "Three"]) await say(id, text);
  const before = mock.requests.length;
  mock.queue(tooLong, { text: "In short." });
  await say(id, "Four");
  expect(opening()).toContain("In short.");
  const [file_path] = /\/conversation_history\/\w+\.md/.exec(opening());
  mock.queue({ toolCalls: [call("read_file", { file_path })] });
  await say(id, "Read it");
  expect((await resultsOf(id))[0]).toContain("Set aside a user's message");
  expect(JSON.stringify(mock.requests.slice(before))).not.toContain(FORBIDDEN);

  mock.queue(tooLong, { text: "Sorry, no.", stopReason: "guardrail_intervened" });
  expect(await say(id, "Five")).toBe("idle");
  expect(opening()).toContain("content filter stopped the summary");
});

test("a call that was cut off reaches no reviewer", async () => {
  await start();
  mock.queue({ toolCalls: [{ name: "pay", json: '{"amount":18' }], stopReason: "max_tokens" }, pays(180));
  const id = await run();
  expect((await actionsOf(id)).map(({ proposedArgs }) => proposedArgs.amount)).toEqual([180]);
});

test("a failed run says what to do, and a retry repeats no effect", async () => {
  const effects = await start();
  mock.queue(pays(5), {
    error: { status: 403, type: "ExpiredTokenException", message: "The token is expired" },
  });
  const id = await run();
  expect(await decideNext(id)).toBe("failed");
  expect((await threadOf(id)).error).toMatch(/^The AWS credentials have expired/);
  await retryThread(member, { threadId: id });
  expect([await settled(id), effects]).toEqual(["idle", [paid(5)]]);
});

test("the cache survives a pause, a restart and a fork, and each thread counts what it spent", async () => {
  const agent = { systemPrompt: "Be careful. ".repeat(1500) };
  await start(agent);
  mock.queue({ reasoning: "Careful.", ...pays(5) });
  const id = await run();
  await start(agent);
  await decideNext(id);
  const forked = await fork(id, (await stepsOf(id)).at(-1), "And then?");

  const [first, second, third] = mock.requests.map(({ usage }) => usage);
  expect(second.cacheReadInputTokens).toBe(first.cacheWriteInputTokens);
  expect(third.cacheReadInputTokens).toBe(first.cacheWriteInputTokens + second.cacheWriteInputTokens);

  const [cacheRead, output] = [second.cacheReadInputTokens, first.outputTokens + second.outputTokens];
  const cacheWrite = third.cacheReadInputTokens;
  const near = (millionths) => expect.closeTo(millionths * 1.1e-6, 9);
  expect(await threadUsage(member, { threadId: id })).toMatchObject({
    calls: 2,
    cacheRead,
    cacheWrite,
    output,
    cost: {
      input: near(cacheRead * 0.1 + cacheWrite * 1.25),
      output: near(output * 5),
      saved: near(cacheRead * 0.9 - cacheWrite * 0.25),
    },
  });
  expect(await threadUsage(member, { threadId: forked })).toMatchObject({ calls: 1, cacheRead: cacheWrite });
  await expect(threadUsage(otherMember, { threadId: id })).rejects.toMatchObject({ code: "not_found" });
});

test("a model with no known price shows tokens and no cost, until the config gives one", async () => {
  const model = "bedrock:meta.llama3-3-70b-instruct-v1:0";
  await start({ model });
  const unpriced = await threadUsage(member, { threadId: await run() });
  expect(unpriced).toMatchObject({ input: mock.requests[0].usage.inputTokens, cost: null, unpricedCalls: 1 });

  await start({ model }, { prices: { [model]: { input: 1e6, output: 0 } } });
  const priced = await threadUsage(member, { threadId: await run() });
  expect(priced.cost).toEqual({ input: priced.input, output: 0, saved: 0 });
});

test("entries can be kept for an hour, at twice the input price", async () => {
  await start({
    systemPrompt: "Be careful. ".repeat(1500),
    middleware: [bedrockPromptCachingMiddleware({ ttl: "1h" })],
  });
  mock.queue(pays(5));
  const id = await run();
  mock.cache.wait(40);
  await decideNext(id);
  const [first, second] = (await stepsOf(id)).flatMap(({ usage }) => usage ?? []);
  expect(second.cacheRead).toBe(first.cacheWrite);
  expect(first.cost.input).toBeCloseTo(first.cacheWrite * 2.2e-6, 9);
});

test("caching can be turned off, for the general-purpose subagent too", async () => {
  await start({ middleware: [bedrockPromptCachingMiddleware({ enableCaching: false })] });
  mock.queue({ toolCalls: [call("task", { subagent_type: "general-purpose", description: "Help" })] });
  const id = await run();
  expect(JSON.stringify(mock.requests)).not.toContain("cachePoint");
  expect(await threadUsage(member, { threadId: id })).toMatchObject({ calls: 3 });
});

const own = {
  model: MOCK_MODEL.replace("bedrock:", ""),
  region: "ap-southeast-2",
  clientOptions: { authSchemePreference: ["sigv4"] },
};

test.each([
  ["Nova", () => "bedrock:apac.amazon.nova-pro-v1:0"],
  ["an instance", () => new ChatBedrockConverse(own)],
  ["initChatModel's result", () => initChatModel(MOCK_MODEL, own)],
])("requests are valid and cached with %s", async (_, create) => {
  await start({ model: await create() });
  mock.queue({ toolCalls: [call("quiet")] });
  expect(await say(await run(), "More")).toBe("idle");
  expect(mock.requests.at(-1).body.messages.at(-1).content.at(-1)).toHaveProperty("cachePoint");
});

test("structured output keeps the cached prefix, and is not taken from a call that was cut off", async () => {
  await start({ responseFormat: z.object({ total: z.number() }) });
  const answer = (json, stopReason) => ({ toolCalls: [{ name: "extract-1", json }], stopReason });
  mock.queue(answer('{"total":18', "max_tokens"), answer('{"total":180}', "tool_use"));
  expect((await stepsOf(await run())).at(-1).text).toContain('{"total":180}');
  expect(mock.requests[1].body.toolConfig).toEqual(mock.requests[0].body.toolConfig);
});

test("attached files and a tool's rows reach the model, or the person hears why not, in a fork too", async () => {
  const rows = [{ type: "video", title: "Clip" }];
  await start({
    middleware: [{ name: "lists", tools: [tool(() => rows, { name: "list", schema: z.object({}) })] }],
  });
  const files = { "a.pdf": "%PDF-1.4", "b.mp3": "ID3\0", "c.xlsx": "PK\x03\x04\0\xff" };
  const attachments = Object.entries(files).map(([name, text]) => ({ name, data: btoa(text) }));
  const reads = attachments.map(({ name }) => call("read_file", { file_path: `/attachments/${name}` }));
  mock.queue({ toolCalls: [...reads, call("list")] });
  const { id } = await createThread(member, { agent: "test", message: "Look", attachments });
  expect(await settled(id)).toBe("idle");
  const reply = (await stepsOf(id)).at(-1);
  const note = "Set aside /attachments/b.mp3: the model cannot read files of the type audio/mpeg.";
  expect([reply.setAside, (await resultsOf(id))[3]]).toEqual([[note], JSON.stringify(rows)]);

  expect((await stepsOf(await fork(id, reply, "Again"))).at(-1).setAside).toBeUndefined();
  const results = mock.requests
    .at(-1)
    .body.messages[2].content.flatMap(({ toolResult }) => toolResult?.content.at(-1) ?? []);
  expect(results.map(({ document, text }) => document?.format ?? text)).toEqual([
    "pdf",
    `[${note}]`,
    "xlsx",
    JSON.stringify(rows),
  ]);
});

test.each([
  ["rooms.book", z.object({}), "has a name that"],
  ["book", z.object({ at: z.coerce.date() }), "has a schema that a model cannot be given"],
  ["book", z.object({ größe: z.number() }), 'has the argument "größe"'],
])("the tool %s stops the start if it would fail every message", async (name, schema, why) => {
  const subagents = [
    { name: "clerk", description: "", systemPrompt: "", tools: [tool(() => "", { name, schema })] },
  ];
  await expect(start({ subagents })).rejects.toThrow(`The tool ${name} of the agent test > clerk ${why}`);
});

test("a date can be taken as start-up advises", async () => {
  const schema = z.object({ at: z.iso.datetime().transform((text) => new Date(text)) });
  await start({
    tools: [testTools().pay, tool(({ at }) => at.getUTCFullYear(), { name: "book", schema })],
    interruptOn: { pay: true, book: true },
  });
  mock.queue({ toolCalls: [call("book", { at: "2030-01-02T03:04:05Z" })] });
  const id = await run();
  await decideNext(id);
  expect(await resultsOf(id)).toEqual(["2030"]);
});
