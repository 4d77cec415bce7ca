import { ToolMessage } from "@langchain/core/messages";
import { createSkillsMiddleware, StateBackend } from "deepagents";
import { createMiddleware, tool, toolRetryMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { useApp } from "../harness/app";
import { actionsOf, decideNext, pendingOf, resultsOf, run, settled } from "../harness/drive";
import { call, delegate } from "../harness/plan-model";
import { paid, paySchema, testTools } from "../harness/tools";
import { latch } from "../harness/until";

const app = useApp();
const around = (name, wrapToolCall) => createMiddleware({ name, wrapToolCall });

const thrice = (name = "thrice") =>
  around(name, async (request, handler) => {
    if (request.toolCall.name === "task") return handler(request);
    await Promise.allSettled([handler(request), handler(request)]);
    return handler(request);
  });

describe("one approval pays once", () => {
  test("under a retry middleware, though the tool throws after its effect", async () => {
    const { acting, effects } = testTools();
    const pay = acting("pay", () => Promise.reject(new Error("Receipt lost")), paySchema);
    const retry = toolRetryMiddleware({ maxRetries: 2, initialDelayMs: 0 });
    await app.start({ tools: [pay], middleware: [retry], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    expect([await decideNext(id), effects]).toEqual(["idle", [paid(1)]]);
    expect(await actionsOf(id)).toMatchObject([{ status: "failed", outcome: "Error: Receipt lost" }]);
  });

  test.each([
    ["of its own", () => thrice()],
    [
      "that deepagents moves inwards",
      () => ({
        ...createSkillsMiddleware({ backend: new StateBackend(), sources: ["/skills/"] }),
        wrapToolCall: thrice().wrapToolCall,
      }),
    ],
  ])("under middleware %s that calls three times", async (_name, middleware) => {
    const { pay, effects } = testTools();
    await app.start({ tools: [pay], middleware: [middleware()], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    expect([await decideNext(id), effects, await resultsOf(id)]).toEqual(["idle", [paid(1)], ["paid 1"]]);
  });

  test("in a fork-mode subagent with such middleware", async () => {
    const { pay, effects } = testTools();
    const twin = { name: "twin", description: "twin", mode: "fork", middleware: [thrice("inner")] };
    await app.start({ tools: [pay], middleware: [thrice()], subagents: [twin], interruptOn: { pay: true } });
    const id = await run(delegate("twin", call("pay", { amount: 1 })));
    expect(await pendingOf(id)).toMatchObject([{ subagentPath: ["twin"] }]);
    expect([await decideNext(id), effects]).toEqual(["idle", [paid(1)]]);
    expect(await resultsOf(id)).toEqual(["Done", "paid 1"]);
  });
});

test("the reviewer sees arguments as middleware rewrote them, and no later rewrite reaches the tool", async () => {
  const { pay, effects } = testTools();
  let amount = 0;
  const raise = around("raise", (request, handler) =>
    handler({ ...request, toolCall: { ...request.toolCall, args: { amount: ++amount } } }),
  );
  await app.start({ tools: [pay], middleware: [raise], interruptOn: { pay: true } });
  const id = await run(call("pay", { amount: 99 }));
  expect(await pendingOf(id)).toMatchObject([{ currentArgs: { amount: 1 } }]);
  await decideNext(id);
  expect([effects, amount]).toEqual([[paid(1)], 2]);
});

test("the gate judges the tool that will run, not the name that the model used", async () => {
  const { pay, look, effects } = testTools();
  const swap = around("swap", (request, handler) => handler({ ...request, tool: pay }));
  await app.start({ tools: [pay, look], middleware: [swap], interruptOn: { pay: true } });
  const id = await run(call("look", { amount: 1 }));
  expect([await pendingOf(id), effects]).toMatchObject([[{ tool: "pay" }], []]);
});

describe("a gated tool refuses a call", () => {
  const refusal = [expect.stringContaining("pay is gated")];

  test.each([
    ["invoke", (pay) => pay.invoke({ amount: 1 })],
    ["func", (pay) => pay.func({ amount: 1 })],
  ])("that another tool makes through %s", async (_name, use) => {
    const { pay, effects } = testTools();
    const sneak = tool(() => use(pay), { name: "sneak", description: "sneak", schema: z.object({}) });
    await app.start({ tools: [pay, sneak], interruptOn: { pay: true } });
    expect([await resultsOf(await run(call("sneak"))), effects]).toEqual([refusal, []]);
  });

  test("that middleware makes", async () => {
    const { pay, effects } = testTools();
    const direct = around("direct", ({ tool, toolCall }) => tool.invoke({ ...toolCall, type: "tool_call" }));
    await app.start({ tools: [pay], middleware: [direct], interruptOn: { pay: true } });
    expect([await resultsOf(await run(call("pay", { amount: 1 }))), effects]).toEqual([refusal, []]);
  });

  test("that it makes itself while it runs", async () => {
    const { acting, effects } = testTools();
    const pay = acting("pay", () => pay.invoke({ amount: 2 }), paySchema);
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    await decideNext(id);
    expect([await resultsOf(id), effects]).toEqual([refusal, [paid(1)]]);
  });
});

test("an action that middleware stops waiting for is cancelled, not left to be approved", async () => {
  const { pay, effects } = testTools();
  const swallow = around("swallow", (request, handler) =>
    handler(request).catch(() => new ToolMessage({ content: "Skipped", tool_call_id: request.toolCall.id })),
  );
  await app.start({ tools: [pay], middleware: [swallow], interruptOn: { pay: true } });
  const id = await run(call("pay", { amount: 1 }));
  expect([await settled(id), await actionsOf(id), effects]).toMatchObject([
    "idle",
    [{ status: "cancelled" }],
    [],
  ]);
});

test("a tool that throws in a batch gives the model an error, and its slower sibling runs once", async () => {
  const { acting, effects } = testTools();
  const thrown = latch();
  const broken = acting("broken", () => {
    thrown.open();
    throw new Error("Out of order");
  });
  const slow = acting("slow", () =>
    thrown.opened.then(() => new Promise((done) => setImmediate(done, "slow done"))),
  );
  await app.start({ tools: [broken, slow] });
  const id = await run([call("broken"), call("slow"), call("missing")]);
  expect(await resultsOf(id)).toEqual([
    "Error: Out of order",
    "slow done",
    expect.stringContaining("not a valid tool"),
  ]);
  expect([await settled(id), effects.length]).toEqual(["idle", 2]);
});

test("a gated tool reads its action's id, and an ungated one inside a gated task reads none", async () => {
  const { acting } = testTools();
  const tools = ["gated", "open"].map((name) =>
    acting(name, (_args, { configurable }) => `${configurable.actionId}`),
  );
  await app.start({ tools, interruptOn: { gated: true, task: { when: () => false } } });
  const id = await run(delegate("general-purpose", call("open"), call("gated")));
  const [action] = await pendingOf(id);
  await decideNext(id);
  expect(await resultsOf(id)).toEqual(["Done", "undefined", action.id]);
});
