import { MemorySaver } from "@langchain/langgraph";
import { createSubAgentMiddleware } from "deepagents";
import { createAgent, humanInTheLoopMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { forkThread } from "@/lib/server/forks/fork-thread";
import { createThread } from "@/lib/server/threads/messages";
import { useApp } from "../harness/app";
import {
  actionsOf,
  begin,
  decide,
  decideNext,
  moveDeadline,
  pendingOf,
  resultsOf,
  run,
  settled,
} from "../harness/drive";
import { admin, otherReviewer, reviewer } from "../harness/people";
import { call, delegate, PlanModel, plan } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";

const app = useApp();

async function start(rule, more = {}) {
  const { pay, effects } = testTools();
  await app.start({ tools: [pay], interruptOn: { pay: rule }, ...more });
  return effects;
}

describe("when", () => {
  test("is evaluated once, so a rejection holds though it would now say no", async () => {
    let asked = 0;
    const effects = await start({ when: () => ++asked === 1 });
    const id = await run(call("pay", { amount: 5 }));
    expect(await decideNext(id, "reject")).toBe("idle");
    expect([effects, asked]).toEqual([[], 1]);
  });

  test("lets a call through with a record, and sees the arguments that the tool will get", async () => {
    const effects = await start({ when: ({ args }) => args.amount > 10 || args.to !== "shop" });
    const id = await run(call("pay", { amount: 5 }), call("pay", { amount: 50 }));
    expect(effects).toEqual([paid(5)]);
    expect(await actionsOf(id)).toMatchObject([
      { status: "succeeded", approvalsNeeded: 0 },
      { status: "pending" },
    ]);
  });

  test.each([
    ["throws", () => JSON.parse("{")],
    ["rejects", () => Promise.reject(new Error("down"))],
    ["forgets to return", () => {}],
    ["changes the arguments", ({ args }) => Object.assign(args, { amount: 1 })],
  ])("asks if it %s", async (_name, when) => {
    const effects = await start({ when });
    expect(await pendingOf(await run(call("pay", { amount: 5 })))).toMatchObject([
      { currentArgs: { amount: 5 } },
    ]);
    expect(effects).toEqual([]);
  });
});

test("a run's context cannot lift a rule", async () => {
  const effects = await start(true, { context: () => ({ interruptOn: {} }) });
  expect([await settled(await run(call("pay", { amount: 5 }))), effects]).toEqual(["waiting", []]);
});

describe("two approvals", () => {
  test("need two people", async () => {
    const effects = await start({ approvals: 2 });
    const id = await run(call("pay", { amount: 5 }));
    expect(await decideNext(id)).toBe("waiting");
    await expect(decideNext(id)).rejects.toMatchObject({ code: "conflict" });
    expect(effects).toEqual([]);
    expect(await decideNext(id, "approve", otherReviewer)).toBe("idle");
    expect(effects).toEqual([paid(5)]);
  });

  test("must be of one revision: an edit voids earlier votes and stale decisions", async () => {
    const effects = await start({ approvals: 2 });
    const id = await run(call("pay", { amount: 5 }));
    const [first] = await pendingOf(id);
    await decide(first);
    await decide(first, { type: "edit", args: { amount: 500 } }, otherReviewer);
    await expect(decide(first, "approve", admin)).rejects.toMatchObject({
      code: "conflict",
      message: expect.stringContaining("other-reviewer edited this"),
    });
    expect([await settled(id), effects]).toEqual(["waiting", []]);
    expect(await decideNext(id)).toBe("idle");
    expect(effects).toEqual([paid(500)]);
  });

  test("end with one rejection", async () => {
    const effects = await start({ approvals: 2 });
    const id = await run(call("pay", { amount: 5 }));
    await decideNext(id);
    expect([await decideNext(id, "reject", otherReviewer), effects]).toEqual(["idle", []]);
  });
});

test("a rule can name who decides", async () => {
  const effects = await start({ reviewers: ["admin", "Other-Reviewer@example.com"] });
  const id = await run(call("pay", { amount: 5 }));
  await expect(decideNext(id)).rejects.toMatchObject({ code: "forbidden" });
  await decideNext(id, "approve", otherReviewer);
  expect(effects).toEqual([paid(5)]);
});

test("a rule can forbid approving one's own request", async () => {
  const effects = await start({ selfApproval: false });
  const { id } = await createThread(reviewer, { agent: "test", message: plan(call("pay", { amount: 5 })) });
  await settled(id);
  for (const decision of ["approve", { type: "edit", args: { amount: 5 } }]) {
    await expect(decideNext(id, decision)).rejects.toMatchObject({ code: "forbidden" });
  }
  await decideNext(id, "approve", otherReviewer);
  expect(effects).toEqual([paid(5)]);
});

test("nor can one approve one's own request in someone else's fork", async () => {
  const effects = await start({ selfApproval: false });
  const { id } = await createThread(reviewer, { agent: "test", message: plan(call("pay", { amount: 5 })) });
  await settled(id);
  const [{ batchId }] = await pendingOf(id);
  const fork = await forkThread(otherReviewer, { threadId: id, stepId: batchId });
  await settled(fork.id);
  for (const asker of [reviewer, otherReviewer])
    await expect(decideNext(fork.id, "approve", asker)).rejects.toMatchObject({ code: "forbidden" });
  await decideNext(fork.id, "approve", admin);
  expect(effects).toEqual([paid(5)]);
});

test.each(["same", ""])("calls of one reply with the id %j each get a step and a result", async (id) => {
  const effects = await start(true);
  const threadId = await run([1, 2].map((amount) => ({ ...call("pay", { amount }), id })));
  await decideNext(threadId, "approve");
  expect(await decideNext(threadId, "approve")).toBe("idle");
  expect([effects.length, new Set(await resultsOf(threadId)).size]).toEqual([2, 2]);
});

describe("an action that expires", () => {
  test("never runs, and the model is told", async () => {
    const effects = await start({ expiresIn: "50ms" });
    const id = await begin(call("pay", { amount: 5 }));
    await expect
      .poll(() => resultsOf(id))
      .toEqual(["This call expired before anyone approved it. It did not run."]);
    expect(effects).toEqual([]);
  });

  test("refuses a decision even before a worker has noticed", async () => {
    const { pay, effects } = testTools();
    const agent = { tools: [pay], interruptOn: { pay: { expiresIn: "1h" } } };
    await app.start(agent);
    const id = await run(call("pay", { amount: 5 }));
    await app.start(agent, { COUNTERSIGN_WORKER: "off" });
    await moveDeadline((await actionsOf(id))[0], { expiresAt: new Date(Date.now() - 1) });
    await expect(decideNext(id)).rejects.toMatchObject({
      code: "conflict",
      message: "This action has expired.",
    });
    await app.start(agent);
    await expect.poll(() => actionsOf(id)).toMatchObject([{ status: "expired" }]);
    expect([await settled(id), effects]).toEqual(["idle", []]);
  });
});

describe("start-up", () => {
  const model = new PlanModel();
  const helper = { name: "helper", description: "helps" };
  const compiled = { ...helper, runnable: createAgent({ model, tools: [] }) };

  test.each([
    ["a misspelt tool", { interruptOn: { pya: true } }, /rule for pya .* names no tool.* pay,/],
    [
      "a misspelt tool in a subagent",
      { subagents: [{ ...helper, interruptOn: { pya: true } }] },
      /test > helper names no tool/,
    ],
    ["a misspelt option", { interruptOn: { pay: { aprovals: 2 } } }, /aprovals/],
    [
      "an unknown view",
      { interruptOn: { pay: { show: { to: "SQL" } } } },
      /show.to: Give one of sql, shell,/,
    ],
    [
      "a view for no argument",
      { interruptOn: { pay: { show: "sql" } } },
      /show: Give a view for each argument/,
    ],
    ["a duration with no unit", { interruptOn: { pay: { expiresIn: "4" } } }, /expiresIn: Give a time/],
    ["a precompiled subagent", { subagents: [compiled] }, /helper .* trusted: true/],
    ["an async subagent", { subagents: [{ ...helper, graphId: "remote" }] }, /helper .* trusted: true/],
    [
      "the stock middleware",
      { middleware: [humanInTheLoopMiddleware({ interruptOn: {} })] },
      /humanInTheLoopMiddleware/,
    ],
    [
      "the stock middleware in a subagent",
      { subagents: [{ ...helper, middleware: [humanInTheLoopMiddleware({ interruptOn: {} })] }] },
      /test > helper humanInTheLoopMiddleware/,
    ],
    [
      "subagents made by hand",
      { middleware: [createSubAgentMiddleware({ defaultModel: model })] },
      /createSubAgentMiddleware/,
    ],
  ])("refuses %s", async (_name, more, message) => {
    await expect(start(true, more)).rejects.toMatchObject({
      name: "StartupError",
      message: expect.stringMatching(message),
    });
  });

  test("accepts a precompiled subagent that is marked as trusted", async () => {
    await start(true, { subagents: [{ ...compiled, trusted: true }] });
    expect(await resultsOf(await run(delegate("helper", "From the helper")))).toEqual(["From the helper"]);
  });

  test("warns when only some of the tools that change files are gated, and of an ignored checkpointer", async () => {
    await app.start({ interruptOn: { write_file: true, delete: true }, checkpointer: new MemorySaver() });
    expect(app.notices).toEqual([
      expect.stringContaining("checkpointer of the agent test is ignored"),
      "In the agent test, write_file, delete needs approval but edit_file can change the same files unasked.",
    ]);
    await app.start({ interruptOn: { write_file: true, delete: true, edit_file: true } });
    expect(app.notices).toEqual([]);
  });
});
