import { describe, expect, test } from "vitest";
import { forecastEdit } from "@/lib/server/actions/draft-edit";
import { getReceipt } from "@/lib/server/audit/get-receipt";
import { createThread } from "@/lib/server/threads/messages";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, pendingOf, run, settled } from "../harness/drive";
import { admin, member, otherReviewer, reviewer } from "../harness/people";
import { call, delegate, plan } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";

const app = useApp();
const description = ({ args }) => `Pay ${args.amount}`;
const edit = (amount) => ({ type: "edit", args: { amount } });

/** A subagent whose rule asks one person, under a parent whose rule holds above 1,000. */
async function proposed(amount, large, { own = {}, asker = member, ...more } = {}) {
  const { pay, effects } = testTools();
  await app.start({
    tools: [pay],
    interruptOn: { pay: { when: ({ args }) => args.amount > 1000, ...large } },
    subagents: [{ name: "clerk", description: "clerk", interruptOn: { pay: { description, ...own } } }],
    ...more,
  });
  const message = plan(delegate("clerk", call("pay", { amount })));
  const { id } = await createThread(asker, { agent: "test", message });
  await settled(id);
  const [action] = await pendingOf(id);
  return { id, action, effects };
}

describe("an edit across a threshold", () => {
  test("gets a new summary and the terms of its new arguments", async () => {
    const { id, action, effects } = await proposed(5, { approvals: 2 });
    expect(action).toMatchObject({ summary: "Pay 5", approvalsNeeded: 1 });
    expect(await decide(action, edit(50_000))).toMatchObject({
      status: "pending",
      summary: "Pay 50000",
      approvalsNeeded: 2,
      approvals: 1,
    });
    expect([await settled(id), effects]).toEqual(["waiting", []]);
    await expect(decideNext(id)).rejects.toMatchObject({ code: "conflict" });
    expect([await decideNext(id, "approve", otherReviewer), effects]).toEqual(["idle", [paid(50_000)]]);
  });

  test("never needs fewer approvals than before", async () => {
    const { action, effects } = await proposed(5000, { approvals: 2 });
    expect(await decide(action, edit(5))).toMatchObject({ status: "pending", approvalsNeeded: 2 });
    expect(effects).toEqual([]);
  });

  test("is no approval by someone whom the new terms leave out", async () => {
    const { id, action, effects } = await proposed(5, { reviewers: ["admin"] });
    const edited = await decide(action, edit(50_000));
    expect(edited).toMatchObject({ status: "pending", approvals: 0, offered: [] });
    expect(edited.decisions).toMatchObject([{ type: "edit", counts: false }]);
    await expect(decideNext(id, "approve", otherReviewer)).rejects.toMatchObject({ code: "forbidden" });
    expect([await decideNext(id, "approve", admin), effects]).toEqual(["idle", [paid(50_000)]]);
  });

  test("is no approval of one's own request, where the new terms forbid that", async () => {
    const { action, effects } = await proposed(5, { selfApproval: false }, { asker: reviewer });
    expect(await decide(action, edit(50_000))).toMatchObject({ status: "pending", approvals: 0 });
    expect(effects).toEqual([]);
  });

  test("takes the new terms' deadline if that is sooner, and never a later one", async () => {
    const { action } = await proposed(5, { approvals: 2, expiresIn: "1h" }, { own: { expiresIn: "2d" } });
    const up = await decide(action, edit(50_000));
    expect(Date.parse(up.expiresAt) - Date.now()).toBeLessThanOrEqual(3_600_000);
    expect((await decide(up, edit(6), otherReviewer)).expiresAt).toBe(up.expiresAt);
  });

  test("is forecast without changing anything", async () => {
    const { id, action } = await proposed(5, { approvals: 2, reviewers: ["admin"] });
    const forecast = (amount, actor = reviewer) =>
      forecastEdit(actor, { actionId: action.id, args: { amount } });
    expect(await forecast(50_000)).toMatchObject({
      summary: "Pay 50000",
      approvalsNeeded: 2,
      reviewers: [["admin"]],
      restriction: "The rule leaves this to: admin.",
    });
    expect(await forecast(6)).toMatchObject({ approvalsNeeded: 1, restriction: null });
    await expect(forecast(6, member)).rejects.toMatchObject({ code: "forbidden" });
    await expect(forecast(-1)).rejects.toMatchObject({ code: "invalid" });
    expect(await pendingOf(id)).toEqual([action]);
  });
});

test("an edit that no rule asks about keeps the terms that it had", async () => {
  const { pay, effects } = testTools();
  const rule = { when: ({ args }) => args.amount > 100, approvals: 2, reviewers: ["reviewer"] };
  await app.start({ tools: [pay], interruptOn: { pay: rule } });
  const id = await run(call("pay", { amount: 500 }));
  expect(await decideNext(id, edit(5))).toBe("waiting");
  await expect(decideNext(id, "approve", admin)).rejects.toMatchObject({ code: "forbidden" });
  expect([await decideNext(id, "approve", otherReviewer), effects]).toEqual(["idle", [paid(5)]]);
});

test("an edit's rules see the state and the context that the proposal's did", async () => {
  const { pay } = testTools();
  const rule = {
    description: ({ args }, state, { context }) =>
      `${context.user.name}: ${args.amount} of ${context.limit}, ${state.messages.length} messages`,
  };
  await app.start({
    tools: [pay],
    interruptOn: { pay: rule },
    context: () => ({ limit: 100 }),
  });
  const [action] = await pendingOf(await run(call("pay", { amount: 5 })));
  expect(action.summary).toBe("member: 5 of 100, 2 messages");
  expect((await decide(action, edit(6))).summary).toBe("member: 6 of 100, 2 messages");
});

test("a rule that reads what only a run has applies to every edit", async () => {
  const when = async ({ runtime }) => (await runtime.store.get(["limits"], "pay")) !== null;
  const { action } = await proposed(5, { approvals: 2, when });
  expect(action.approvalsNeeded).toBe(1);
  expect(await decide(action, edit(6))).toMatchObject({ status: "pending", approvalsNeeded: 2 });
});

test("an edit that changes nothing is an approval, and keeps the others", async () => {
  const { pay, effects } = testTools();
  await app.start({ tools: [pay], interruptOn: { pay: { approvals: 3 } } });
  const id = await run(call("pay", { amount: 5 }));
  await decideNext(id);
  await expect(decideNext(id, edit(5))).rejects.toMatchObject({ code: "conflict" });
  await decideNext(id, { type: "edit", args: { to: "shop", amount: 5 } }, otherReviewer);
  expect(await pendingOf(id)).toMatchObject([{ revision: 1, approvals: 2, edited: false }]);
  expect([await decideNext(id, "approve", admin), effects]).toEqual(["idle", [paid(5)]]);
});

test("an edit is refused, and loses nothing, by a process that lacks the agent's rules", async () => {
  const { action } = await proposed(5, { approvals: 2 });
  await app.startWith({ agents: { other: {} } }, { COUNTERSIGN_WORKER: "off" });
  await expect(decide(action, edit(50_000))).rejects.toMatchObject({ code: "unavailable" });
  expect(await actionsOf(action.threadId)).toMatchObject([{ status: "pending", revision: 1 }]);
  await decide(action, "reject");
});

test("the audit trail has the summary of the revision that each entry is about", async () => {
  const { id, action } = await proposed(5, { approvals: 2 });
  await decide(action, edit(50_000));
  await decideNext(id, "approve", otherReviewer);
  const { entries } = await getReceipt(admin, { actionId: action.id });
  expect(entries.map(({ type, details }) => `${type} ${details.summary}`)).toEqual([
    "action.proposed Pay 5",
    "action.decided Pay 50000",
    "action.decided Pay 50000",
    "action.started Pay 50000",
    "action.succeeded Pay 50000",
  ]);
});
