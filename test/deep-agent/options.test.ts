import { AIMessage } from "@langchain/core/messages";
import { Command } from "@langchain/langgraph";
import { createSummarizationMiddleware, StateBackend } from "deepagents";
import {
  createMiddleware,
  modelFallbackMiddleware,
  piiMiddleware,
  ToolMessage,
  todoListMiddleware,
  toolRetryMiddleware,
  toolStrategy,
} from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { DemoModel } from "@/lib/agent/models/demo-model";
import { drafts, getDraft } from "@/lib/server/live/drafts";
import { getState, listCheckpoints } from "@/lib/server/steps/read-state";
import { createThread } from "@/lib/server/threads/messages";
import { retryThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import {
  begin,
  decideNext,
  pendingOf,
  resultsOf,
  run,
  say,
  settled,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { member } from "../harness/people";
import { call, delegate, PlanModel, plan } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";
import { latch } from "../harness/until";

const app = useApp();
const stateOf = (threadId) => getState(member, { threadId });
const pays = (amount) => call("pay", { amount });

async function goOn(threadId) {
  await retryThread(member, { threadId });
  return settled(threadId);
}

describe("at a cap", () => {
  test("on model calls the run pauses, says so and goes on without repeating a call", async () => {
    const { pay, effects } = testTools();
    await app.start({
      tools: [pay],
      caps: { modelCalls: 2 },
      middleware: [modelFallbackMiddleware(new PlanModel())],
    });
    const id = await run(pays(1), pays(2), pays(3));
    expect(await threadOf(id)).toMatchObject({
      status: "failed",
      capped: true,
      error: expect.stringContaining("cap of 2 model calls"),
    });
    expect(effects).toEqual([paid(1), paid(2)]);
    expect([await goOn(id), effects]).toEqual(["idle", [paid(1), paid(2), paid(3)]]);
    expect(await say(await run(pays(4), pays(5)), "Something else")).toBe("idle");
  });

  test("on tool calls a subagent's count too", async () => {
    const { pay, effects } = testTools();
    await app.start({ tools: [pay], caps: { toolCalls: 3 } });
    const id = await run(delegate("general-purpose", [pays(1), pays(2)], pays(3)));
    expect([(await threadOf(id)).error, effects.length]).toEqual([
      expect.stringContaining("3 tool calls"),
      2,
    ]);
    expect([await goOn(id), effects.length]).toEqual(["idle", 3]);
  });

  test("that was never set, a loop stops too", async () => {
    const { acting, effects } = testTools();
    await app.start({
      tools: [acting("again")],
      model: new DemoModel(() => ({ toolCalls: [call("again")] })),
    });
    expect([(await threadOf(await run())).capped, effects.length]).toEqual([true, 100]);
  });
});

test("custom state starts from its defaults and keeps its changes; todos show in the state", async () => {
  const seen = [];
  const bump = testTools().acting("bump", (_args, { state, toolCall }) => {
    const messages = [new ToolMessage({ content: "ok", tool_call_id: toolCall.id })];
    return new Command({ update: { count: state.count + 1, visits: state.visits + 1, messages } });
  });
  const visitor = createMiddleware({
    name: "visitor",
    stateSchema: z.object({ visits: z.number().default(10) }),
    wrapModelCall(request, handler) {
      seen.push(request.state.visits);
      return handler(request);
    },
  });
  await app.start({
    tools: [bump],
    stateSchema: z.object({ count: z.number().default(1) }),
    middleware: [visitor, todoListMiddleware()],
    interruptOn: { bump: true },
  });
  const todos = [{ content: "Count", status: "in_progress" }];
  const id = await run(call("write_todos", { todos }), call("bump"));
  await decideNext(id);
  await say(id, plan(call("bump")));
  await decideNext(id);
  expect(await stateOf(id)).toMatchObject({ todos, custom: { count: 3, visits: 12 } });
  expect([...new Set(seen)]).toEqual([10, 11, 12]);
});

test("tools learn who is asking, not who approved, and a client cannot say otherwise", async () => {
  const who = testTools().acting("who", (_args, { context }) => `${context.user.id} of ${context.team}`);
  await app.start({
    tools: [who],
    interruptOn: { who: true },
    contextSchema: z.object({ team: z.string() }),
    context: ({ user }) => ({ team: `${user.name}'s team`, user: { id: "config" } }),
  });
  const context = { user: { id: "admin" }, team: "other" };
  const message = plan(delegate("general-purpose", call("who")));
  const { id } = await createThread(member, { agent: "test", message, context, config: { context } });
  await settled(id);
  await decideNext(id);
  expect((await resultsOf(id)).at(-1)).toBe("member of member's team");
});

test("structured output follows an approval, and is in the steps", async () => {
  const format = toolStrategy(z.object({ total: z.number() }).meta({ title: "receipt" }));
  await app.start({ tools: [testTools().pay], interruptOn: { pay: true }, responseFormat: format });
  const id = await run(pays(5), call("receipt", { total: 5 }));
  expect(await decideNext(id)).toBe("idle");
  expect((await stepsOf(id)).at(-1).text).toBe('Returning structured response: {"total":5}');
  expect(await resultsOf(id)).toEqual(["paid 5", '{"total":5}']);
});

test("tool retry repeats an ungated call, and a fallback model's calls are gated", async () => {
  const { acting, pay, effects } = testTools();
  const flaky = acting("flaky", () => (effects.length < 3 ? Promise.reject(new Error("Busy")) : "through"));
  await app.start({
    model: new PlanModel(() => Promise.reject(new Error("Down"))),
    tools: [flaky, pay],
    interruptOn: { pay: true },
    middleware: [
      toolRetryMiddleware({ maxRetries: 2, initialDelayMs: 0 }),
      modelFallbackMiddleware(new PlanModel()),
    ],
  });
  const id = await run(call("flaky"), pays(1));
  expect([effects.length, await pendingOf(id)]).toMatchObject([3, [{ tool: "pay" }]]);
  expect([await decideNext(id), await resultsOf(id), effects.length]).toEqual([
    "idle",
    ["through", "paid 1"],
    4,
  ]);
});

describe("redacted text", () => {
  const ADDRESS = "kim@example.com";
  const redaction = () => piiMiddleware("email", { applyToOutput: true });

  /** Holds a streamed reply back just before it is saved, and gives the draft that people can see then. */
  async function draftWith(middleware) {
    const [written, looked] = [latch(), latch()];
    const hold = createMiddleware({
      name: "hold",
      async wrapModelCall(request, handler) {
        const reply = await handler(request);
        written.open();
        await looked.opened;
        return reply;
      },
    });
    const text = `${ADDRESS} is where to write, ${"and so on ".repeat(10)}`;
    const model = new DemoModel(({ calls }) =>
      calls.length ? { text: "Paid" } : { text, toolCalls: [pays(1)] },
    );
    await app.start({
      model,
      tools: [testTools().pay],
      interruptOn: { pay: true },
      middleware: [hold, ...middleware],
    });
    drafts();
    const threadId = await begin();
    await written.opened;
    return {
      threadId,
      draft: async () => (await getDraft(member, { threadId }))?.text,
      release: looked.open,
    };
  }

  test("is in no draft, step or checkpoint, and the reply's call is still gated", async () => {
    const plain = await draftWith([]);
    await expect.poll(plain.draft).toContain(ADDRESS);
    plain.release();
    await settled(plain.threadId);
    await decideNext(plain.threadId);

    const { threadId, draft, release } = await draftWith([redaction()]);
    expect(await draft()).toBeUndefined();
    release();
    expect([await settled(threadId), await decideNext(threadId)]).toEqual(["waiting", "idle"]);
    const steps = await stepsOf(threadId);
    const raw = await Promise.all(steps.map(({ id }) => listCheckpoints(member, { threadId, stepId: id })));
    expect(steps[1].text).toContain("[REDACTED_EMAIL] is where");
    expect(JSON.stringify(raw)).toContain("[REDACTED_EMAIL] is where");
    expect(JSON.stringify([steps, raw])).not.toContain(ADDRESS);
  });

  test("does not reach the model, and is found in a reply made of blocks", async () => {
    const blocks = createMiddleware({
      name: "blocks",
      async wrapModelCall(request, handler) {
        await handler(request);
        return new AIMessage({ content: [{ type: "text", text: `Ask ${ADDRESS}` }] });
      },
    });
    await app.start({ middleware: [redaction(), blocks] });
    const id = await run(ADDRESS);
    expect(app.requests[0].at(-1).text).toContain("[REDACTED_EMAIL]");
    expect((await stepsOf(id))[1].text).toBe("Ask [REDACTED_EMAIL]");
  });
});

test("a summarised thread still has all its steps, and its gate", async () => {
  const { pay, effects } = testTools();
  let remembered = [];
  const model = new DemoModel(({ message, calls, earlier }) => {
    if (message.length > 100) return { text: "They counted." };
    remembered = earlier.map((exchange) => exchange.message);
    return message === "Pay" && calls.length === 0 ? { toolCalls: [pays(1)] } : { text: `Heard ${message}` };
  });
  const summarise = createSummarizationMiddleware({
    backend: new StateBackend(),
    trigger: { type: "messages", value: 5 },
    keep: { type: "messages", value: 3 },
  });
  await app.start({ model, tools: [pay], interruptOn: { pay: true }, middleware: [summarise] });
  const { id } = await createThread(member, { agent: "test", message: "1" });
  await settled(id);
  for (const message of ["2", "3", "Pay"]) await say(id, message);
  await decideNext(id);
  expect([remembered, effects]).toEqual([[expect.stringContaining("They counted.")], [paid(1)]]);
  const said = (await stepsOf(id)).map(({ text }) => text);
  expect(said).toEqual(["1", "Heard 1", "2", "Heard 2", "3", "Heard 3", "Pay", "", "paid 1", "Heard Pay"]);
});
