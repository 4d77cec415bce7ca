import { describe, expect, test } from "vitest";
import { commit } from "@/lib/infra/database";
import { job } from "@/lib/infra/queue";
import { resolveAction } from "@/lib/server/actions/decide";
import { sendMessage } from "@/lib/server/threads/messages";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import {
  actionsOf,
  begin,
  decide,
  decideNext,
  pendingOf,
  resultsOf,
  run,
  say,
  settled,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { member, reviewer } from "../harness/people";
import { call, delegate, PlanModel, plan } from "../harness/plan-model";
import { paid, paySchema, testTools } from "../harness/tools";
import { latch, until } from "../harness/until";

const app = useApp();
const lastResults = () =>
  app.requests
    .at(-1)
    .filter((message) => message.type === "tool")
    .map((message) => message.text);

describe("a message to a thread that waits", () => {
  test("is refused, and drops nothing", async () => {
    const { pay, effects } = testTools();
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    await expect(say(id, "Hello?")).rejects.toMatchObject({ code: "conflict" });
    expect([await decideNext(id), effects]).toEqual(["idle", [paid(1)]]);
  });

  test("can cancel what waits, and keeps the results of what had run", async () => {
    const { pay, effects } = testTools();
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    const inner = delegate("general-purpose", call("pay", { amount: 3 }), call("pay", { amount: 4 }));
    const id = await run([call("pay", { amount: 1 }), call("pay", { amount: 2 }), inner]);
    for (const action of await pendingOf(id)) if (action.currentArgs.amount !== 2) await decide(action);
    await settled(id);
    const cancelled = await pendingOf(id);

    expect(await say(id, "Never mind", { cancelPending: true })).toBe("idle");
    expect(lastResults()).toEqual([
      "paid 1",
      "This call was cancelled and did not run. member sent a new message.",
      expect.stringMatching(/already made these calls:\n- pay \{"amount":3\}: paid 3$/),
    ]);
    for (const action of cancelled) await expect(decide(action)).rejects.toMatchObject({ code: "conflict" });
    expect(effects.map((effect) => effect.amount).sort()).toEqual([1, 3]);
    expect((await stepsOf(id)).filter((step) => !step.finishedAt)).toEqual([]);
  });
});

test("a job that comes many times delivers its message once", async () => {
  await app.start({});
  const id = await begin("Hello");
  await Promise.all(Array.from({ length: 5 }, () => commit([job("advance", {})])));
  await settled(id);
  await say(id, "Again");
  expect(
    app.requests.map((messages) => messages.filter((message) => message.type === "human").length),
  ).toEqual([1, 2]);
});

test("a retry goes on from the failure, asks nothing again and repeats no effect", async () => {
  const { pay, effects } = testTools();
  let isDown = true;
  const model = new PlanModel((messages) => {
    if (isDown && messages.at(-1).type === "tool") throw new Error("The model is down");
  });
  await app.start({ model, tools: [pay], interruptOn: { pay: true } });
  const id = await run(call("pay", { amount: 1 }));
  await expect(retryThread(member, { threadId: id })).rejects.toMatchObject({ code: "conflict" });
  expect(await decideNext(id)).toBe("failed");
  isDown = false;
  await retryThread(member, { threadId: id });
  expect([await settled(id), effects, (await actionsOf(id)).length]).toEqual(["idle", [paid(1)], 1]);
});

describe("a stop", () => {
  test("ends a model call, and no later job or restart revives the run", async () => {
    const { pay, effects } = testTools();
    const [asked, answered] = [latch(), latch()];
    const model = new PlanModel(() => {
      asked.open();
      return answered.opened;
    });
    await app.start({ model, tools: [pay] });
    const id = await begin(call("pay", { amount: 1 }));
    await asked.opened;
    await expect(sendMessage(member, { threadId: id, message: "Hurry" })).rejects.toMatchObject({
      code: "conflict",
    });
    await stopThread(member, { threadId: id });
    answered.open();
    await commit([job("advance", {})]);
    await app.start({ model, tools: [pay] });
    await run("A later thread has had its turn");
    expect([await threadOf(id), effects]).toMatchObject([{ status: "idle", stopped: true }, []]);
    expect(await say(id, plan("Back"))).toBe("idle");
    expect((await stepsOf(id)).map((step) => step.kind)).toEqual(["user", "user", "model"]);
  });

  test("cancels an action that was approved but has not started", async () => {
    const { pay, effects } = testTools();
    const agent = { tools: [pay], interruptOn: { pay: true } };
    await app.start(agent);
    const id = await run(call("pay", { amount: 1 }));
    await app.start(agent, { COUNTERSIGN_WORKER: "off" });
    await decide((await pendingOf(id))[0]);
    await stopThread(member, { threadId: id });
    await app.start(agent);
    await retryThread(member, { threadId: id });
    expect([await settled(id), effects]).toEqual(["idle", []]);
    expect(await resultsOf(id)).toEqual(["This call was cancelled and did not run. member stopped the run."]);
  });

  test("leaves a running tool's outcome to a person, and tells the tool", async () => {
    const { acting, effects } = testTools();
    const aborted = latch();
    const hang = (_args, { signal }) => new Promise(() => signal.addEventListener("abort", aborted.open));
    await app.start({ tools: [acting("pay", hang, paySchema)], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    const [action] = await pendingOf(id);
    await decide(action);
    await until("the tool starts", () => effects.length);
    await stopThread(member, { threadId: id });
    await aborted.opened;
    expect(await actionsOf(id)).toMatchObject([
      { status: "unknown", outcome: expect.stringContaining("stopped the run") },
    ]);
    await expect(say(id, "Hello", { cancelPending: true })).rejects.toMatchObject({ code: "conflict" });
    await expect(resolveAction(reviewer, { actionId: action.id, outcome: "retry" })).rejects.toMatchObject({
      code: "conflict",
    });

    await resolveAction(reviewer, { actionId: action.id, outcome: "succeeded" });
    expect(await threadOf(id)).toMatchObject({ status: "idle", stopped: true });
    await say(id, "Did it work?");
    expect([lastResults(), effects]).toEqual([[expect.stringContaining("it took effect")], [paid(1)]]);
  });
});

describe("a call that timed out is unknown", () => {
  async function timedOut(timeouts) {
    const { acting, effects } = testTools();
    const flaky = () =>
      effects.length > timeouts ? "paid" : Promise.reject(new DOMException("No answer", "TimeoutError"));
    await app.start({ tools: [acting("pay", flaky, paySchema)], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    expect(await decideNext(id)).toBe("waiting");
    const [action] = await actionsOf(id, "unknown");
    expect(action).toMatchObject({
      offered: ["succeeded", "failed", "retry"],
      outcome: expect.stringContaining("No answer"),
    });
    const resolve = (outcome, actor = reviewer) =>
      resolveAction(actor, { actionId: action.id, outcome, startedAt: action.startedAt });
    return { id, effects, resolve };
  }

  test.each([
    ["succeeded", /it took effect/, 1],
    ["failed", /it had no effect/, 1],
    ["retry", /^paid$/, 2],
  ])("until a reviewer says %s", async (outcome, told, runs) => {
    const { id, effects, resolve } = await timedOut(1);
    await expect(resolve(outcome, member)).rejects.toMatchObject({ code: "forbidden" });
    await resolve(outcome);
    await expect(resolve("retry")).rejects.toMatchObject({ code: "conflict" });
    expect([await settled(id), await resultsOf(id), effects.length]).toEqual([
      "idle",
      [expect.stringMatching(told)],
      runs,
    ]);
  });

  test("and a late second click on run it again does not run it a third time", async () => {
    const { id, effects, resolve } = await timedOut(2);
    await resolve("retry");
    expect(await settled(id)).toBe("waiting");
    await expect(resolve("retry")).rejects.toMatchObject({ code: "conflict" });
    expect(effects).toHaveLength(2);
  });
});
