import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { FilesystemBackend } from "deepagents";
import { describe, expect, test } from "vitest";
import { retryThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import {
  actionsOf,
  decide,
  decideNext,
  pendingOf,
  resultsOf,
  run,
  settled,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { member } from "../harness/people";
import { call, delegate, PlanModel } from "../harness/plan-model";
import { scratchFolder } from "../harness/scratch";
import { paid, testTools } from "../harness/tools";
import { latch } from "../harness/until";

const app = useApp();
const subagent = (name, more = {}) => ({
  name,
  description: name,
  systemPrompt: `You are ${name}.`,
  ...more,
});

async function start(subagents, more = {}) {
  const { pay, look, ask, acting, effects } = testTools();
  await app.start({
    tools: [pay, look, ask, acting("wipe")],
    interruptOn: { pay: true },
    subagents,
    ...more,
  });
  return effects;
}

test("one approval runs one of two paused subagents", async () => {
  const effects = await start([subagent("left"), subagent("right")]);
  const id = await run([
    delegate("left", call("pay", { amount: 1 })),
    delegate("right", call("pay", { amount: 2 })),
  ]);
  const right = (await pendingOf(id)).find((action) => action.subagentPath[0] === "right");
  await decide(right);
  expect([await settled(id), effects]).toEqual(["waiting", [paid(2)]]);
  expect(await pendingOf(id)).toMatchObject([{ subagentPath: ["left"] }]);
  expect([await decideNext(id, "reject"), effects]).toEqual(["idle", [paid(2)]]);
});

test("two copies of one subagent that make the same call are asked about apart", async () => {
  const effects = await start([]);
  const same = delegate("general-purpose", { id: "call_1", ...call("pay", { amount: 1 }) });
  const id = await run([same, same]);
  expect([await decideNext(id), effects]).toEqual(["waiting", [paid(1)]]);
});

test("a nested subagent's action names its path, and its steps nest under the calls that led to it", async () => {
  const effects = await start([subagent("outer", { subagents: [subagent("inner")] })]);
  const id = await run(delegate("outer", delegate("inner", call("pay", { amount: 1 }))));
  expect(await pendingOf(id)).toMatchObject([{ subagentPath: ["outer", "inner"] }]);
  expect([await decideNext(id), effects]).toEqual(["idle", [paid(1)]]);
  const [outer, inner, payment] = (await stepsOf(id)).filter((step) => step.kind === "tool");
  expect([outer.parentId, inner.parentId, payment.parentId]).toEqual([null, outer.id, inner.id]);
  expect(payment.actions).toMatchObject([{ status: "succeeded" }]);
});

test("general-purpose is gated, and keeps its prompt and its parent's skills", async () => {
  const rootDir = scratchFolder();
  mkdirSync(join(rootDir, "skills/tipping"), { recursive: true });
  writeFileSync(
    join(rootDir, "skills/tipping/SKILL.md"),
    "---\nname: tipping\ndescription: How to tip\n---\nTip.",
  );
  const effects = await start([], {
    backend: new FilesystemBackend({ rootDir, virtualMode: true }),
    skills: ["/skills/"],
  });
  const id = await run(delegate("general-purpose", call("pay", { amount: 1 })));
  expect([await pendingOf(id), effects]).toMatchObject([[{ subagentPath: ["general-purpose"] }], []]);
  expect(app.requests[1][0].text).toMatch(/access to a number of standard tools.*How to tip/s);
});

describe("a subagent's rules", () => {
  test("add to its parent's", async () => {
    const effects = await start([subagent("helper", { interruptOn: { wipe: true } })]);
    const id = await run(delegate("helper", [call("pay", { amount: 1 }), call("wipe")]));
    expect((await pendingOf(id)).map((action) => action.tool).sort()).toEqual(["pay", "wipe"]);
    expect(effects).toEqual([]);
  });

  test("cannot loosen its parent's", async () => {
    const looser = { pay: { when: () => false, approvals: 1 } };
    await start([subagent("helper", { interruptOn: looser })], {
      interruptOn: { pay: { approvals: 2, allowedDecisions: ["approve", "reject"] } },
    });
    const id = await run(delegate("helper", call("pay", { amount: 1 })));
    expect(await pendingOf(id)).toMatchObject([
      { approvalsNeeded: 2, allowedDecisions: ["approve", "reject"] },
    ]);
  });

  test("lift one only with an explicit false, and only there", async () => {
    const effects = await start([subagent("helper", { interruptOn: { pay: false } })]);
    const id = await run(delegate("helper", call("pay", { amount: 1 })), call("pay", { amount: 2 }));
    expect([await settled(id), effects]).toEqual(["waiting", [paid(1)]]);
  });
});

test("an unknown subagent is an error for the model, and the calls beside it go on", async () => {
  await start([]);
  const id = await run([delegate("nobody"), delegate("constructor"), call("look")]);
  expect(await settled(id)).toBe("idle");
  const unknown = expect.stringContaining("subagent_type: Use one of: general-purpose");
  expect(await resultsOf(id)).toEqual([unknown, unknown, "looked"]);
});

test("a gated task pauses for its subagent's own actions, and is approved once", async () => {
  const effects = await start([subagent("helper")], { interruptOn: { pay: true, task: true } });
  const id = await run(delegate("helper", call("pay", { amount: 1 }), call("ask", { questions: ["Sure?"] })));
  await decideNext(id);
  expect((await actionsOf(id)).map((action) => action.status)).toEqual(["paused", "pending"]);
  await decideNext(id);
  expect(await decideNext(id, { type: "respond", message: "Yes" })).toBe("idle");
  expect((await actionsOf(id)).map((action) => action.status)).toEqual([
    "succeeded",
    "succeeded",
    "responded",
  ]);
  expect(effects).toEqual([paid(1)]);
});

test("a subagent's model failure fails the run; a retry repeats neither its effect nor a slower sibling's", async () => {
  const { pay, acting, effects } = testTools();
  const failed = latch();
  let isDown = true;
  const model = new PlanModel((messages) => {
    if (!isDown || messages.at(-1).type !== "tool") return;
    failed.open();
    throw new Error("The model is down");
  });
  const slow = acting("slow", () =>
    failed.opened.then(() => new Promise((done) => setImmediate(done, "slow done"))),
  );
  await app.start({
    tools: [pay, slow],
    interruptOn: { pay: { when: () => false } },
    subagents: [subagent("helper", { model })],
  });
  const id = await run([delegate("helper", call("pay", { amount: 1 })), call("slow")]);
  expect(await threadOf(id)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("The model is down"),
  });
  isDown = false;
  await retryThread(member, { threadId: id });
  expect(await settled(id)).toBe("idle");
  expect(effects).toEqual([{ tool: "slow" }, paid(1)]);
});
