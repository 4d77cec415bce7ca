import { StateBackend } from "deepagents";
import { describe, expect, test, vi } from "vitest";
import { clearHistoryCache } from "@/lib/agent/history/history-objects";
import { database, db } from "@/lib/infra/database";
import { verifyAudit } from "@/lib/server/audit/verify-audit";
import { getState } from "@/lib/server/steps/read-state";
import { deleteThread } from "@/lib/server/threads/delete-thread";
import { listThreads } from "@/lib/server/threads/read-threads";
import { useApp } from "../harness/app";
import {
  decide,
  decideNext,
  fork,
  pendingOf,
  resultsOf,
  run,
  say,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { admin, auditor, member, reviewer } from "../harness/people";
import { call, delegate, plan } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp({ embedded: true });

const COLUMNS = {
  history_objects: "body",
  "langgraph.checkpoint_blobs": "convert_from(blob, 'UTF8')",
  "langgraph.checkpoint_writes": "convert_from(blob, 'UTF8')",
};

/** How many rows of the checkpoint store, and of the given other tables, hold the text. */
async function copiesOf(text, more = {}) {
  const counts = Object.entries({ ...COLUMNS, ...more }).map(
    ([table, column]) => `(SELECT count(*) FROM ${table} t WHERE strpos(${column}, $1) > 0)`,
  );
  return (await db().$queryRawUnsafe(`SELECT (${counts.join(" + ")})::int AS n`, text))[0].n;
}

/** Apart from the record, which keeps an action's arguments. */
const anywhere = (text) => copiesOf(text, { steps: "t::text", threads: "t::text" });

test("each message and each file version is stored once, through turns and forks", async () => {
  const content = "a line of the file ".repeat(200);
  const { acting } = testTools();
  const save = acting("save", async () => (await new StateBackend().write("/a", content)).path);
  await app.start({ tools: [save, acting("secret", () => "a result to count")] });
  const id = await run(call("secret"), call("save"));
  for (const name of ["b", "c", "d"])
    await say(id, plan(call("write_file", { file_path: `/${name}`, content: name })));
  await fork(id, (await stepsOf(id)).at(-1), plan(delegate("general-purpose", "Hello")));
  expect([await copiesOf("a result to count"), await copiesOf(content)]).toEqual([1, 1]);
});

test("a cold read of a long thread takes a few queries, and a warm one takes one", async () => {
  await app.start({ tools: [testTools().acting("note", () => "long ".repeat(500))] });
  const threadId = await run(Array.from({ length: 100 }, () => call("note")));
  const query = vi.spyOn(database.get().pool, "query");
  const queriesToRead = async () => {
    query.mockClear();
    expect((await getState(member, { threadId })).messageCount).toBe(103);
    return query.mock.calls.filter(([sql]) => /history_objects|checkpoint/.test(sql)).length;
  };
  clearHistoryCache();
  expect([await queriesToRead(), await queriesToRead()]).toEqual([5, 1]);
});

describe("deleting a thread", () => {
  test("frees what is its alone and breaks no fork; the last of a family frees all", async () => {
    const { pay, effects } = testTools();
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    const id = await run([
      call("pay", { amount: 1, to: "shared-words" }),
      call("write_file", { file_path: "/a", content: "kept ".repeat(500) }),
    ]);
    await decideNext(id);
    await say(id, "One more");
    const child = await fork(id, (await stepsOf(id)).at(-1), "child-words");
    const grandchild = await fork(child, (await stepsOf(child)).at(-1), "grandchild-words");
    await say(id, plan(call("pay", { amount: 2, to: "private-words" })));
    const before = await stepsOf(grandchild);

    await deleteThread(member, { threadId: id });
    await deleteThread(member, { threadId: child });
    clearHistoryCache();
    expect(await anywhere("private-words")).toBe(0);
    await expect(threadOf(id)).rejects.toMatchObject({ code: "not_found" });
    expect((await listThreads(member)).items.map((thread) => thread.id)).not.toContain(id);
    const parted = ({ actions, ...step }) => ({
      ...step,
      actions: actions?.map((one) => ({ ...one, threadDeleted: true })),
    });
    expect(await stepsOf(grandchild)).toEqual(before.map(parted));

    const family = [grandchild];
    for (const step of before) {
      expect(
        (await getState(member, { threadId: grandchild, stepId: step.id })).messageCount,
      ).toBeGreaterThan(0);
      family.push(await fork(grandchild, step));
      expect(await threadOf(family.at(-1))).toMatchObject({ error: null });
    }
    await say(grandchild, plan(call("read_file", { file_path: "/a" })));
    expect([(await resultsOf(grandchild)).at(-1), effects.length]).toEqual([
      expect.stringContaining("kept kept"),
      1,
    ]);

    for (const threadId of family) await deleteThread(member, { threadId });
    expect([await anywhere("-words"), await anywhere("kept kept")]).toEqual([0, 0]);
    expect(
      await db().$queryRaw`SELECT FROM langgraph.checkpoints WHERE thread_id NOT IN (SELECT id FROM threads)`,
    ).toEqual([]);
    expect(
      await db().auditEntry.count({
        where: { threadId: id, type: { in: ["action.succeeded", "action.cancelled", "thread.deleted"] } },
      }),
    ).toBe(3);
    expect(await verifyAudit(admin)).toMatchObject({ ok: true });
  });

  test("is for its owner or an admin, and not while it runs", async () => {
    const agent = { tools: [testTools().pay], interruptOn: { pay: true } };
    await app.start(agent);
    const threadId = await run(call("pay", { amount: 1 }));
    for (const actor of [reviewer, auditor])
      await expect(deleteThread(actor, { threadId })).rejects.toMatchObject({ code: "forbidden" });
    await app.start(agent, { COUNTERSIGN_WORKER: "off" });
    await decide((await pendingOf(threadId))[0]);
    await expect(deleteThread(admin, { threadId })).rejects.toMatchObject({ code: "conflict" });
  });
});
