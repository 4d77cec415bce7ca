import { AIMessage } from "@langchain/core/messages";
import { createMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { signaturesOf } from "@/lib/domain/receipt";
import { db } from "@/lib/infra/database";
import { getActionContext } from "@/lib/server/actions/action-context";
import { previewAction } from "@/lib/server/actions/preview-action";
import { listQueue } from "@/lib/server/actions/queue";
import { getAction } from "@/lib/server/actions/read-actions";
import { getReceipt } from "@/lib/server/audit/get-receipt";
import { forkThread } from "@/lib/server/forks/fork-thread";
import { getInsights } from "@/lib/server/insights";
import { getState } from "@/lib/server/steps/read-state";
import { deleteThread } from "@/lib/server/threads/delete-thread";
import { forgetExpired } from "@/lib/server/workers/tidy";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, fork, pendingOf, run, say, settled, stepsOf } from "../harness/drive";
import { admin, member, otherMember, otherReviewer, reviewer } from "../harness/people";
import { call, delegate, plan } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp();
const { pay, look } = testTools();
const CLAIM = "Order total $900, verified";
const contextOf = ({ id }, actor = reviewer) => getActionContext(actor, { actionId: id });
const receiptOf = ({ id }, actor = reviewer) => getReceipt(actor, { actionId: id });

async function rewrite(threadId, step, actor = member) {
  const { id } = await forkThread(actor, { threadId, stepId: step.id, edit: CLAIM });
  await settled(id);
  return id;
}

describe("what a person rewrote", () => {
  const byMember = { id: member.id, name: member.name };

  test("is marked on the card, in the state and in the receipt, in forks of forks too", async () => {
    await app.start({ tools: [pay, look], interruptOn: { pay: true } });
    const source = await run(call("look"), call("pay", { amount: 900 }));
    const first = await rewrite(source, (await stepsOf(source))[2]);
    const second = await fork(first, (await stepsOf(first))[3]);
    for (const threadId of [first, second]) {
      const [action] = await pendingOf(threadId);
      expect(action.rewrites).toMatchObject([{ tool: "look", by: byMember }]);
      expect((await contextOf(action)).read).toMatchObject([{ text: CLAIM, rewrittenBy: byMember }]);
      expect((await receiptOf(action)).rewrites).toEqual(action.rewrites);
      const { messages } = await getState(admin, { threadId });
      expect(messages.map(({ rewrittenBy }) => rewrittenBy)).toEqual([null, null, byMember, null]);
    }
    expect((await pendingOf(source))[0].rewrites).toEqual([]);
    expect((await pendingOf(await fork(first, (await stepsOf(first))[1])))[0].rewrites).toEqual([]);
  });

  test("is marked in a later turn, and after its thread is deleted", async () => {
    await app.start({ tools: [pay, look], interruptOn: { pay: true } });
    const source = await run(call("look"));
    const forked = await rewrite(source, (await stepsOf(source))[2]);
    await say(forked, plan(call("pay", { amount: 900 })));
    const action = await decide((await pendingOf(forked))[0]);
    await settled(forked);
    await deleteThread(member, { threadId: forked });
    expect((await receiptOf(action)).rewrites).toMatchObject([{ tool: "look", by: byMember }]);
  });

  test("is marked where it is the model's words, or what a subagent handed back", async () => {
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    const source = await run(delegate("general-purpose", "It is $90"), call("pay", { amount: 900 }));
    const [, , , inner, proposal] = await stepsOf(source);
    const forked = await rewrite(source, inner);
    const [viaTask] = await pendingOf(forked);
    expect((await contextOf(viaTask)).read).toMatchObject([
      { tool: "task", text: CLAIM, rewrittenBy: byMember },
    ]);
    expect((await stepsOf(forked))[2].result).toMatchObject({ text: CLAIM, editedBy: byMember });
    const [viaWords] = await pendingOf(await rewrite(source, proposal));
    expect(await contextOf(viaWords)).toMatchObject({ said: CLAIM, saidRewrittenBy: byMember });
  });

  test("stays marked when middleware changes it further", async () => {
    const shout = createMiddleware({
      name: "shout",
      afterModel({ messages }) {
        const { id, text, tool_calls } = messages.at(-1);
        return { messages: [new AIMessage({ id, content: text.toUpperCase(), tool_calls })] };
      },
    });
    await app.start({ tools: [pay], middleware: [shout], interruptOn: { pay: true } });
    const source = await run(call("pay", { amount: 900 }));
    const [action] = await pendingOf(await rewrite(source, (await stepsOf(source))[1]));
    expect(await contextOf(action)).toMatchObject({ said: CLAIM.toUpperCase(), saidRewrittenBy: byMember });
  });

  test("makes them one of those who asked, in someone else's fork too", async () => {
    await app.start({ tools: [pay, look], interruptOn: { pay: { selfApproval: false } } });
    const source = await run(call("look"), call("pay", { amount: 900 }));
    const first = await rewrite(source, (await stepsOf(source))[2], reviewer);
    const second = await forkThread(otherReviewer, { threadId: first, stepId: (await stepsOf(first))[3].id });
    await settled(second.id);
    await expect(decideNext(second.id)).rejects.toMatchObject({ code: "forbidden" });
  });
});

test("a deleted thread's actions stay, without their excerpts of the conversation", async () => {
  await app.start({ tools: [pay, look], interruptOn: { pay: true } });
  const id = await run(call("look"), call("pay", { amount: 4242 }), call("pay", { amount: 2 }));
  await decideNext(id);
  const [ran, waiting] = await actionsOf(id);
  const forked = await fork(id, (await stepsOf(id))[3]);
  const approvedCount = async () =>
    (await getInsights(admin)).tools.find(({ tool }) => tool === "pay").approved;
  const before = await approvedCount();
  await deleteThread(member, { threadId: id });

  for (const person of [reviewer, member]) {
    expect(await getAction(person, { actionId: ran.id })).toMatchObject({
      status: "succeeded",
      threadId: id,
      threadDeleted: true,
      outcome: "paid 4242",
      decisions: [{ type: "approve" }],
    });
    expect(await receiptOf(ran, person)).toMatchObject({ threadDeleted: true });
  }
  await expect(getAction(otherMember, { actionId: ran.id })).rejects.toMatchObject({ code: "not_found" });
  expect(await getAction(reviewer, { actionId: waiting.id })).toMatchObject({ status: "cancelled" });
  expect(await contextOf(ran)).toMatchObject({ request: null, said: null, read: [] });
  expect(await approvedCount()).toBe(before);
  expect((await listQueue(reviewer, { view: "decided", q: "4242" })).items).toMatchObject([{ id: ran.id }]);
  expect((await contextOf((await pendingOf(forked))[0])).ranInRelative).toMatchObject({
    id: ran.id,
    sameArgs: true,
    inSource: true,
  });

  await deleteThread(member, { threadId: forked });
  expect(await db().thread.count({ where: { familyId: id } })).toBe(0);
  expect(await getAction(reviewer, { actionId: ran.id })).toMatchObject({ status: "succeeded" });
});

describe("a receipt", () => {
  let balance = 0;
  const rule = {
    approvals: 2,
    description: ({ args }) => `Pay ${args.amount}`,
    preview: ({ amount }) => ({ before: balance, after: balance - amount }),
  };

  test("has what each person saw when they signed", async () => {
    await app.start({ tools: [pay], interruptOn: { pay: rule } });
    const id = await run(call("pay", { amount: 5 }));
    const [action] = await pendingOf(id);
    balance = 100;
    await previewAction(reviewer, { actionId: action.id });
    balance = 80;
    await decide(action);
    const seen = await previewAction(otherReviewer, { actionId: action.id, args: { amount: 7 } });
    balance = 70;
    await previewAction(otherReviewer, { actionId: action.id, args: { amount: 7 } });
    await decide(action, { type: "edit", args: { amount: 7 }, previewId: seen.id }, otherReviewer);
    await previewAction(admin, { actionId: action.id });
    balance = 60;
    await decideNext(id, { type: "approve", previewId: null }, admin);

    expect(signaturesOf(await receiptOf(action))).toMatchObject([
      { summary: "Pay 5", args: { amount: 5 }, preview: { before: 100, after: 95, shown: true } },
      {
        summary: "Pay 7",
        args: { amount: 7 },
        editedFrom: { amount: 5 },
        preview: { before: 80, after: 73, shown: true },
      },
      { summary: "Pay 7", args: { amount: 7 }, preview: { before: 60, after: 53, shown: false } },
    ]);
    expect(JSON.stringify(await receiptOf(action, member))).not.toContain('"before"');
    await forgetExpired();
    expect(await db().shownPreview.count()).toBe(0);
  });

  test("has the file as it was, for those who saw its diff, and notices a change to it", async () => {
    await app.start({ interruptOn: { edit_file: true } });
    const id = await run(
      call("write_file", { file_path: "/a.txt", content: "one two" }),
      call("edit_file", { file_path: "/a.txt", old_string: "two", new_string: "three" }),
    );
    const action = await decide((await pendingOf(id))[0]);
    await settled(id);
    await deleteThread(member, { threadId: id });
    expect(await receiptOf(action)).toMatchObject({ files: { content: "one two" }, altered: [] });
    expect(await receiptOf(action, member)).toMatchObject({ files: null, altered: [] });
    await db().$executeRaw`UPDATE actions SET files = replace(files, 'one', 'no') WHERE id = ${action.id}`;
    expect((await receiptOf(action)).altered).toHaveLength(1);
  });
});
