import { once } from "node:events";
import { createServer, request } from "node:http";
import { DynamicStructuredTool } from "@langchain/core/tools";
import { NoEffectError, OutcomeUnknownError } from "countersign";
import { describe, expect, onTestFinished, test } from "vitest";
import { databaseNow } from "@/lib/infra/database";
import { resolveAction } from "@/lib/server/actions/decide";
import { getAction } from "@/lib/server/actions/read-actions";
import { getReceipt } from "@/lib/server/audit/get-receipt";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import {
  actionsOf,
  decide,
  decideNext,
  pendingOf,
  resultsOf,
  run,
  settled,
  threadOf,
} from "../harness/drive";
import { admin, member, otherReviewer, reviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { freePort } from "../harness/postgres";
import { paid, paySchema, testTools } from "../harness/tools";
import { latch, until } from "../harness/until";

const app = useApp();
const timeOut = () => Promise.reject(new DOMException("No answer", "TimeoutError"));
const reread = ({ id }) => getAction(admin, { actionId: id });
const resolve = ({ id, attempt }, outcome, actor = reviewer) =>
  resolveAction(actor, { actionId: id, outcome, attempt });
const deadlineOf = (action) => until("the deadline passes", () => databaseNow() > new Date(action.expiresAt));

async function proposed(after, rule = true) {
  const { acting, effects } = testTools();
  const agent = { tools: [acting("pay", after, paySchema)], interruptOn: { pay: rule } };
  await app.start(agent);
  const id = await run(call("pay", { amount: 1 }));
  return { id, agent, effects, action: (await pendingOf(id))[0] };
}

describe("a deadline", () => {
  test("that passes between the approval and the start expires the call", async () => {
    const { id, agent, effects, action } = await proposed(() => "paid", { expiresIn: "3s" });
    await app.start(agent, { COUNTERSIGN_WORKER: "off" });
    const { decidedAt } = await decide(action);
    await deadlineOf(action);
    await app.start(agent);
    expect([await settled(id), effects]).toEqual(["idle", []]);
    expect(await reread(action)).toMatchObject({ status: "expired", executedArgs: null, decidedAt });
    expect(await resultsOf(id)).toEqual([expect.stringMatching(/expired.*did not run/)]);
  });

  test("holds for a second attempt too, which leaves the first one's outcome to be found", async () => {
    const { id, agent, effects, action } = await proposed(timeOut, { expiresIn: "4s" });
    await decideNext(id);
    await app.start(agent, { COUNTERSIGN_WORKER: "off" });
    await resolve(await reread(action), "retry");
    await deadlineOf(action);
    await app.start(agent);
    expect([await settled(id), effects]).toEqual(["waiting", [paid(1)]]);
    const unknown = await reread(action);
    expect(unknown).toMatchObject({ status: "unknown", offered: ["succeeded", "failed"] });
    await expect(resolve(unknown, "retry")).rejects.toMatchObject({ code: "conflict" });
  });
});

describe("a tool's error", () => {
  async function serving(handle) {
    const server = createServer(handle).listen(0, "127.0.0.1");
    await once(server, "listening");
    onTestFinished(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${server.address().port}`;
  }
  const post = async (url, init) => (await fetch(url, { method: "POST", body: "1", ...init })).text();
  const coded = (code, more) => Object.assign(new Error(code), { code, ...more });
  const throws = (error) => () => Promise.reject(error);
  const fetchFailed = (cause) => throws(new TypeError("fetch failed", { cause }));
  const refused = (code) => coded(code, { syscall: "connect" });

  test.each([
    ["a connection that is closed", async () => post(await serving(({ socket }) => socket.destroy()))],
    ["a reset", async () => post(await serving(({ socket }) => socket.resetAndDestroy()))],
    [
      "a body that breaks off",
      async () => post(await serving(({ socket }, answer) => answer.write("a", () => socket.destroy()))),
    ],
    [
      "a hang-up in node:http",
      async () => once(request(await serving(({ socket }) => socket.destroy())).end(), "response"),
    ],
    [
      "the tool's own abort",
      async () => {
        const abort = new AbortController();
        return post(await serving(() => abort.abort()), { signal: abort.signal });
      },
    ],
    ["a headers timeout", fetchFailed(coded("UND_ERR_HEADERS_TIMEOUT"))],
    ["a cause that is no Error", fetchFailed({ code: "UND_ERR_SOCKET" })],
    ["a read that times out", throws(coded("ETIMEDOUT", { syscall: "read" }))],
    ["one of several errors", throws(new AggregateError([refused("ECONNREFUSED"), coded("ECONNRESET")]))],
    ["what its author calls unknown", throws(new OutcomeUnknownError("503"))],
    ["the code for that", throws(coded("outcome_unknown"))],
  ])("leaves the outcome unknown: %s", async (_name, after) => {
    const { id, action } = await proposed(after);
    expect([await decideNext(id), (await reread(action)).status]).toEqual(["waiting", "unknown"]);
  });

  test.each([
    ["a plain error", throws(new Error("Card declined"))],
    ["a connection that is refused", async () => post(`http://127.0.0.1:${await freePort()}`)],
    ["a connect timeout", fetchFailed(coded("UND_ERR_CONNECT_TIMEOUT"))],
    [
      "every address timing out",
      fetchFailed(Object.assign(new AggregateError([refused("ETIMEDOUT")]), { code: "ETIMEDOUT" })),
    ],
    [
      "what its author says had no effect",
      throws(new NoEffectError("Reset", { cause: coded("ECONNRESET") })),
    ],
  ])("is a failure: %s", async (_name, after) => {
    const { id, action } = await proposed(after);
    expect([await decideNext(id), (await reread(action)).status]).toEqual(["idle", "failed"]);
  });
});

describe("a result that comes after a stop", () => {
  async function stopped(finish = () => "paid late", make = undefined) {
    const [started, release] = [latch(), latch()];
    const signals = [];
    async function slow(_args, { signal }) {
      signals.push(signal);
      started.open();
      await release.opened;
      return finish();
    }
    const pay = make?.(slow) ?? testTools().acting("pay", slow, paySchema);
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    const id = await run(call("pay", { amount: 1 }));
    const action = await decide((await pendingOf(id))[0]);
    await started.opened;
    await stopThread(member, { threadId: id });
    await until("the tool is told", () => signals[0].aborted);
    async function arrive() {
      release.open();
      return until("it is recorded", async () => {
        const read = await reread(action);
        return read.attempts[0].late && read;
      });
    }
    return { id, action: await reread(action), arrive, signals };
  }

  const byClass = (slow) =>
    new DynamicStructuredTool({
      name: "pay",
      description: "pay",
      schema: paySchema,
      func: (args, _manager, config) => slow(args, config),
    });

  test.each([
    ["tool()", undefined],
    ["its class", byClass],
  ])("settles the action of a tool made with %s, and reaches the model on a retry", async (_name, make) => {
    const { id, action, arrive, signals } = await stopped(undefined, make);
    expect(action.status).toBe("unknown");
    expect(await arrive()).toMatchObject({ status: "succeeded", outcome: "paid late" });
    expect(await threadOf(id)).toMatchObject({ status: "idle", stopped: true });
    const { entries } = await getReceipt(admin, { actionId: action.id });
    expect(entries.at(-1)).toMatchObject({ type: "action.succeeded", details: { late: true } });
    await retryThread(member, { threadId: id });
    expect([await settled(id), await resultsOf(id), signals.length]).toEqual(["idle", ["paid late"], 1]);
  });

  test("is recorded beside what a person had said, which stands", async () => {
    const { action, arrive } = await stopped();
    await resolve(action, "failed");
    expect(await arrive()).toMatchObject({
      status: "failed",
      attempts: [{ status: "succeeded", outcome: "paid late" }],
    });
    const { entries } = await getReceipt(admin, { actionId: action.id });
    expect(entries.at(-1)).toMatchObject({ type: "action.reported", details: { outcome: "paid late" } });
  });

  test("settles nothing if it is an error, which the stop itself may have caused", async () => {
    const { arrive } = await stopped(() => Promise.reject(new Error("Gave up")));
    expect(await arrive()).toMatchObject({
      status: "unknown",
      attempts: [{ outcome: expect.stringContaining("Gave up") }],
    });
  });
});

describe("running it again", () => {
  async function unknown(rule = true) {
    const { id, action, effects } = await proposed(timeOut, rule);
    for (const person of [reviewer, otherReviewer].slice(0, action.approvalsNeeded))
      await decideNext(id, "approve", person);
    return { id, effects, action: await reread(action) };
  }

  test.each([
    ["names its attempt", ({ attempt }) => ({ attempt })],
    ["names its start", ({ startedAt }) => ({ startedAt })],
    ["names nothing", () => ({})],
  ])("runs once if it is sent twice and %s", async (_name, naming) => {
    const { id, action, effects } = await unknown();
    const send = () => resolveAction(reviewer, { actionId: action.id, outcome: "retry", ...naming(action) });
    await send();
    expect(await settled(id)).toBe("waiting");
    await expect(send()).rejects.toMatchObject({ code: "conflict" });
    expect(effects).toHaveLength(2);

    await resolve(await reread(action), "retry");
    await settled(id);
    await resolveAction(reviewer, { actionId: action.id, outcome: "failed" });
    expect([await settled(id), effects.length]).toEqual(["idle", 3]);
  });

  test("takes as many people as the approval did", async () => {
    const { id, action, effects } = await unknown({ approvals: 2 });
    expect(await resolve(action, "retry")).toMatchObject({ status: "unknown", approvals: 1 });
    await expect(resolve(action, "retry")).rejects.toMatchObject({ code: "conflict" });
    expect([await settled(id), effects.length]).toEqual(["waiting", 1]);
    await resolve(action, "retry", admin);
    expect([await settled(id), effects.length]).toEqual(["waiting", 2]);
    expect(await reread(action)).toMatchObject({ status: "unknown", attempt: 2, approvals: 0 });
  });

  test("leaves the time of the decision alone, and so does a cancellation", async () => {
    const { id, action } = await unknown();
    await resolve(action, "retry");
    await settled(id);
    expect((await reread(action)).decidedAt).toBe(action.decidedAt);

    const other = await proposed(timeOut);
    await app.start(other.agent, { COUNTERSIGN_WORKER: "off" });
    const { decidedAt } = await decide(other.action);
    await stopThread(member, { threadId: other.id });
    expect(await actionsOf(other.id)).toMatchObject([{ status: "cancelled", decidedAt }]);
  });
});
