import { beforeAll, expect, test } from "vitest";
import { db } from "@/lib/infra/database";
import { getActionContext, getBulkItems } from "@/lib/server/actions/action-context";
import { decideActions } from "@/lib/server/actions/decide";
import { previewAction } from "@/lib/server/actions/preview-action";
import { listQueue, listQueueFacets } from "@/lib/server/actions/queue";
import { announcePresence } from "@/lib/server/live/event-stream";
import { stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { decide, decideNext, fork, pendingOf, run, settled, stepsOf } from "../harness/drive";
import { auditor, member, otherMember, reviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp();
const { pay, look, acting } = testTools();
const payTo = (to, amount = 1) => call("pay", { to, amount });
const contextOf = async (threadId, actor = reviewer) =>
  getActionContext(actor, { actionId: (await pendingOf(threadId))[0].id });

beforeAll(() =>
  app.start({
    tools: [pay, look, acting("vague")],
    interruptOn: {
      pay: {
        description: ({ args }) => args.to,
        when: ({ args }) => args.amount >= 1,
        preview: ({ amount }) => ({ before: 0, after: amount }),
      },
      vague: { preview: () => "no before or after" },
    },
  }),
);

async function everyPage(input) {
  const rows = [];
  for (let cursor: string | undefined | null; cursor !== null; ) {
    const page = await listQueue(reviewer, { ...input, limit: 2, cursor });
    rows.push(...page.items.map(({ summary }) => summary));
    cursor = page.next;
  }
  return rows;
}

test("pages of the queue give each action once: unknown first, then oldest, and decided by recency", async () => {
  const threads = [];
  for (const n of [1, 2, 3, 4, 5, 6]) threads.push(await run(payTo(`paged-${n}`)));
  const unknown = { summary: { in: ["paged-2", "paged-5", "paged-6"] } };
  await db().action.updateMany({ where: unknown, data: { status: "unknown" } });
  expect(await everyPage({ q: "paged" })).toEqual([2, 5, 6, 1, 3, 4].map((n) => `paged-${n}`));

  await decideNext(threads[3], "reject");
  await stopThread(member, { threadId: threads[0] });
  await run(payTo("paged-free", 0.5));
  await decideNext(threads[2]);
  const decided = { view: "decided", q: "paged" };
  expect(await everyPage(decided)).toEqual(["paged-3", "paged-free", "paged-1", "paged-4"]);
  await db().action.updateMany({ where: { decidedAt: { not: null } }, data: { decidedAt: new Date() } });
  expect(await everyPage(decided)).toEqual(["paged-free", "paged-4", "paged-3", "paged-1"]);
});

test("search takes its words literally, and bad filters are refused", async () => {
  await run([payTo('50%_off "x"\\'), payTo("50 percent off")]);
  for (const q of ["%", "0%_", '"X"\\']) expect(await everyPage({ q })).toEqual(['50%_off "x"\\']);
  expect(await everyPage({ q: "\0" })).toEqual([]);
  for (const input of [{ cursor: "1" }, { status: "lost" }, { q: "x".repeat(201) }]) {
    await expect(listQueue(reviewer, input)).rejects.toMatchObject({ code: "invalid" });
  }
});

test("a member learns nothing of other people's actions, and gets no preview of their own", async () => {
  const threadId = await run(payTo("private"));
  const [{ id: actionId }] = await pendingOf(threadId);
  expect(await listQueue(otherMember)).toEqual({ items: [], next: null, total: 0 });
  expect(await listQueueFacets(otherMember)).toEqual([]);
  expect(await getBulkItems(otherMember, { actionIds: [actionId] })).toEqual([]);
  for (const operation of [getActionContext, previewAction, announcePresence]) {
    await expect(operation(otherMember, { actionId, state: "here" })).rejects.toMatchObject({
      code: "not_found",
    });
  }
  expect((await contextOf(threadId, member)).hasPreview).toBe(false);
  await expect(previewAction(member, { actionId })).rejects.toMatchObject({ code: "forbidden" });
  await expect(decideActions(member, { type: "approve", items: [] })).rejects.toMatchObject({
    code: "forbidden",
  });
});

test("only someone who may edit can preview other arguments, and only valid ones", async () => {
  const [{ id: actionId }] = await pendingOf(await run(payTo("previewed", 5)));
  expect(await previewAction(auditor, { actionId })).toEqual({ before: 0, after: 5, id: expect.any(String) });
  const edit = (actor, amount) => previewAction(actor, { actionId, args: { amount } });
  expect(await edit(reviewer, 7)).toEqual({ before: 0, after: 7, id: expect.any(String) });
  await expect(edit(auditor, 7)).rejects.toMatchObject({ code: "forbidden" });
  await expect(edit(reviewer, "7")).rejects.toMatchObject({ code: "invalid" });
  const [vague] = await pendingOf(await run(call("vague")));
  await expect(previewAction(reviewer, { actionId: vague.id })).rejects.toThrow(
    "must return { before, after }",
  );
});

test("a second attempt is compared with the rejected call most like it, and only once", async () => {
  const threadId = await run([payTo("a", 10), payTo("b", 20)], payTo("a", 5), payTo("c"));
  for (const action of await pendingOf(threadId)) await decide(action, "reject");
  await settled(threadId);
  expect((await contextOf(threadId)).previousAttempt.args).toEqual({ to: "a", amount: 10 });
  await decideNext(threadId);
  expect((await contextOf(threadId)).previousAttempt).toBeNull();
});

test("a call about something else is not compared with the rejected one before it", async () => {
  const threadId = await run(payTo("a", 10), payTo("b", 10));
  await decideNext(threadId, "reject");
  expect((await contextOf(threadId)).previousAttempt).toBeNull();
});

test("a fork's card has the past that it inherits, and either side is warned of the other's run", async () => {
  const source = await run(payTo("first"), call("look"), payTo("second"));
  await decideNext(source);
  const proposal = (await stepsOf(source)).findLast(({ kind }) => kind === "model");
  const [one, two] = [await fork(source, proposal), await fork(source, proposal)];
  expect(await contextOf(one)).toMatchObject({
    request: { author: { id: member.id } },
    read: [{ text: "paid 1" }, { text: "looked" }],
    earlier: [{ summary: "first" }],
    ranInRelative: null,
  });
  await decideNext(one, { type: "edit", args: { to: "second", amount: 2 } });
  expect((await contextOf(source)).ranInRelative).toMatchObject({ sameArgs: false, inSource: false });
  await decideNext(source);
  expect(await contextOf(two)).toMatchObject({
    earlier: [{ summary: "first" }],
    ranInRelative: { sameArgs: true, inSource: true },
  });
});
