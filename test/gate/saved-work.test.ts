// What a run holds back, or remembers in place of reading, must not change what happens.

import { AIMessage } from "@langchain/core/messages";
import { interrupt } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import pg from "pg";
import { expect, onTestFinished, test, vi } from "vitest";
import { commit, database, db, query, sql } from "@/lib/infra/database";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { actionsOf, begin, decide, decideNext, pendingOf, resultsOf, run, settled } from "../harness/drive";
import { member } from "../harness/people";
import { call, PlanModel } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";
import { latch, until } from "../harness/until";

const app = useApp();
const statuses = async (id) => (await actionsOf(id)).map(({ status }) => status);
const askAbout = (...amounts) =>
  interrupt({ actionRequests: amounts.map((amount) => ({ name: "wire", args: { amount } })) });

/** Stands between the product and the driver, for the statements that go straight to it. */
function intercept(handle) {
  const { pool } = database.get();
  const connect = pool.connect.bind(pool);
  const spy = vi.spyOn(pool, "connect").mockImplementation(async (...given) => {
    if (given.length > 0) return connect(...given);
    const client = await connect();
    const query = (statement, ...rest) =>
      "name" in Object(statement)
        ? handle(statement, () => client.query(statement))
        : client.query(statement, ...rest);
    return new Proxy(client, {
      get: (_, key) => (key === "query" ? query : (client[key]?.bind?.(client) ?? client[key])),
    });
  });
  onTestFinished(() => spy.mockRestore());
}

/** A model whose first call never ends. */
function stallingOnce() {
  const called = latch();
  const moves = [() => called.open() ?? new Promise(() => {})];
  return { called: called.opened, model: new PlanModel(() => moves.shift()?.()) };
}

test("a rejection holds for a call that has no step, after its rule has gone", async () => {
  const { pay, effects } = testTools();
  const rename = createMiddleware({
    name: "rename",
    afterModel({ messages }) {
      const {
        id,
        tool_calls: [first],
      } = messages.at(-1);
      return (
        first && { messages: new AIMessage({ id, content: "", tool_calls: [{ ...first, id: "other" }] }) }
      );
    },
  });
  await app.start({ tools: [pay], middleware: [rename], interruptOn: { pay: true } });
  const id = await run(call("pay", { amount: 7 }));
  await app.start({ tools: [pay], middleware: [rename] });
  expect([await decideNext(id, "reject"), effects]).toEqual(["idle", []]);
});

test("middleware that has acted on an approval does not ask again after a stop", async () => {
  const { called, model } = stallingOnce();
  const acts = [];
  await app.start({
    model,
    middleware: [createMiddleware({ name: "review", beforeAgent: () => void acts.push(askAbout(5)) })],
  });
  const threadId = await run("Hello");
  await decide((await pendingOf(threadId))[0]);
  await called;
  await stopThread(member, { threadId });
  await retryThread(member, { threadId });
  expect([await settled(threadId), acts.length]).toEqual(["idle", 1]);
});

test("a hook's output is saved while a slow model call goes on", async () => {
  const { called, model } = stallingOnce();
  let hooks = 0;
  await app.start({
    model,
    middleware: [createMiddleware({ name: "hook", beforeAgent: () => void hooks++ })],
  });
  const threadId = await begin("Hello");
  await called;
  const next = sql`SELECT FROM langgraph.checkpoint_writes WHERE thread_id = ${threadId} AND channel = 'branch:to:model_request'`;
  await until("it is saved", async () => (await query(next)).length);
  await stopThread(member, { threadId });
  await retryThread(member, { threadId });
  expect([await settled(threadId), hooks]).toEqual(["idle", 1]);
});

test("a result that comes in during a takeover reaches the model", async () => {
  const finish = latch();
  const { acting, effects } = testTools();
  await app.start({ tools: [acting("slow", () => finish.opened)], interruptOn: { slow: true } });
  const id = await run(call("slow"));
  await decide((await pendingOf(id))[0]);
  await until("it starts", () => effects.length);
  intercept(async ({ text }, send) => {
    const answer = await send();
    if (text.includes("ANY(ARRAY(") && answer.rows[0]?.status === "running") {
      finish.open("receipt 12345");
      await until("it is reported", async () => (await statuses(id))[0] === "succeeded");
    }
    return answer;
  });
  await db().thread.update({ where: { id }, data: { workerId: null, epoch: { increment: 1 } } });
  expect([await settled(id), await resultsOf(id)]).toEqual(["idle", ["receipt 12345"]]);
});

test("a write that was given up on, and arrives late, does not turn the thread back", async () => {
  const { pay, look, effects } = testTools();
  await app.start({ tools: [pay, look], interruptOn: { pay: true } });
  const delayed = [];
  const refusals = [];
  intercept(async (statement, send) => {
    const isStep = statement.text.includes("INSERT INTO steps") && statement.text.includes("checkpoints");
    if (isStep && delayed.push(statement) === 1)
      throw Object.assign(new Error("Reset"), { code: "ECONNRESET" });
    if (statement.values.includes("waiting"))
      await database
        .get()
        .pool.query(delayed[0].text, delayed[0].values)
        .catch(({ code }) => refusals.push(code));
    return send();
  });
  const id = await run(call("look"), call("pay", { amount: 1 }));
  expect([await decideNext(id), effects, refusals]).toEqual(["idle", [paid(1)], ["CS001"]]);
});

test("the approvals of one entry into a tool get its result together, or not at all", async () => {
  await app.start({ tools: [testTools().acting("asker", () => askAbout(5, 9) && "ok")] });
  const id = await run(call("asker"));
  await decideNext(id);
  const [, second] = await actionsOf(id);
  await db().$executeRawUnsafe(
    `ALTER TABLE attempts ADD CONSTRAINT crash CHECK ("actionId" <> '${second.id}' OR status <> 'succeeded')`,
  );
  await decideNext(id);
  expect(await statuses(id)).toEqual(["unknown", "unknown"]);
});

test("an unmet guard keeps its connection", async () => {
  await app.start({}, { COUNTERSIGN_WORKER: "off" });
  const end = vi.spyOn(pg.Client.prototype, "end");
  onTestFinished(() => end.mockRestore());
  await expect(commit([{ guard: "it holds", part: sql`SELECT WHERE false` }])).rejects.toMatchObject({
    code: "CS001",
  });
  expect(end).not.toHaveBeenCalled();
});
