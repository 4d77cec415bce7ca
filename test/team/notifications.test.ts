import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, expect, test } from "vitest";
import { db } from "@/lib/infra/database";
import { listAlerts } from "@/lib/server/notifications/list-alerts";
import {
  countFailingWebhooks,
  createWebhook,
  listWebhooks,
  removeWebhook,
  retryWebhook,
  testWebhook,
} from "@/lib/server/notifications/webhooks";
import { createThread } from "@/lib/server/threads/messages";
import { stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { actionsOf, begin, decide, decideNext, moveDeadline, pendingOf, run } from "../harness/drive";
import { admin, auditor, member, otherMember, otherReviewer, reviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { testTools } from "../harness/tools";
import { latch, until } from "../harness/until";
import { startReceiver } from "./receiver";

const app = useApp();
const { pay, acting, effects } = testTools();
const hang = (_args, { signal }) => new Promise((_, reject) => signal.addEventListener("abort", reject));
const agent = {
  tools: [pay, acting("hang", hang), acting("wire"), acting("tip")],
  interruptOn: {
    pay: { description: ({ args }) => `Pay ${args.to}`, expiresIn: "4h" },
    wire: { approvals: 2 },
    tip: { when: () => false },
    hang: true,
  },
};

let receiver;
beforeAll(async () => {
  receiver = await startReceiver();
  await app.start(agent);
});
afterAll(() => receiver.close());

const add = (path, options = {}) => createWebhook(admin, { url: receiver.url + path, ...options });
const received = (path, count) =>
  until(`${path} has ${count}`, () => receiver.at(path).length >= count && receiver.at(path));
const viewOf = async ({ id }) => (await listWebhooks(admin)).find((webhook) => webhook.id === id);

test("new, expiring and unknown actions are announced once each, signed, and as plain text in Slack", async () => {
  const { secret } = await add("/signed");
  await add("/slack", { kind: "slack", events: ["action.pending"] });
  const threadId = await run(call("tip"), [
    call("pay", { amount: 5, to: "<!channel> & <b|c>\0" }),
    call("hang"),
  ]);
  const [payment, hanging] = (await pendingOf(threadId)).sort((a, b) => b.tool.localeCompare(a.tool));
  await received("/signed", 2);
  const inMinutes = (minutes) => new Date(Date.now() + minutes * 60_000);
  await moveDeadline(payment, { createdAt: inMinutes(-210), expiresAt: inMinutes(30) });
  await received("/signed", 3);
  await decide(hanging);
  await until("it runs", async () => (await actionsOf(threadId, "running")).length > 0);
  await stopThread(member, { threadId });

  const messages = (await received("/signed", 4)).map(({ body, headers }) =>
    new Webhook(secret).verify(body, headers),
  );
  expect(messages.map(({ type, data }) => `${type} ${data.tool}`).sort()).toEqual([
    "action.expiring pay",
    "action.pending hang",
    "action.pending pay",
    "action.unknown hang",
  ]);
  expect(messages[2].data.url).toBe(`http://127.0.0.1:3000/inbox/${payment.id}`);
  const slack = (await received("/slack", 2)).map(({ body }) => body);
  expect(slack).toHaveLength(2);
  expect(slack.join()).toContain("Pay &lt;!channel&gt; &amp; &lt;b|c&gt;");
  expect(slack.join()).not.toMatch(/<!channel|\\u0000/);
});

test("a receiver that hangs or fails holds up nothing, is shown, and is tried again after a restart", async () => {
  const release = latch();
  receiver.answer = ({ path }) => (path === "/flaky" ? release.opened : 200);
  const hook = await add("/flaky");
  const threadId = await run(call("pay", { amount: 7 }));
  await received("/flaky", 1);
  await received("/signed", 5);
  expect([await decideNext(threadId), effects.at(-1).amount]).toEqual(["idle", 7]);

  release.open(302);
  await expect
    .poll(() => viewOf(hook))
    .toMatchObject({
      failing: 1,
      deliveries: [{ status: "queued", error: "It answered 302, and redirects are not followed." }],
    });
  expect([await countFailingWebhooks(admin), receiver.at("/elsewhere")]).toEqual([1, []]);
  await app.start(agent);
  receiver.answer = () => 200;
  await expect.poll(() => viewOf(hook)).toMatchObject({ failing: 0, deliveries: [{ status: "delivered" }] });
  expect(new Set(receiver.at("/flaky").map(({ headers }) => headers["webhook-id"])).size).toBe(1);
});

test("a message is given up after its last attempt, until an admin has it sent again", async () => {
  receiver.answer = ({ path }) => (path === "/down" ? 500 : 200);
  const hook = await add("/down", { events: ["action.unknown"] });
  const webhookId = hook.id;
  await testWebhook(admin, { webhookId });
  await expect.poll(() => viewOf(hook)).toMatchObject({ failing: 1 });
  await db().delivery.updateMany({ where: { webhookId }, data: { attempts: 7, dueAt: new Date() } });
  await expect
    .poll(() => viewOf(hook))
    .toMatchObject({ deliveries: [{ status: "failed", attempts: 8, nextAttemptAt: null }] });
  receiver.answer = () => 200;
  await retryWebhook(admin, { webhookId });
  await expect.poll(() => viewOf(hook)).toMatchObject({ failing: 0 });
});

test("jobs that the queue lacks, as after a restore, are made again when a worker starts", async () => {
  const webhookId = (await add("/restored")).id;
  await app.start(agent, { COUNTERSIGN_WORKER: "off" });
  await testWebhook(admin, { webhookId });
  await db().$executeRaw`DELETE FROM graphile_worker._private_jobs`;
  await app.start(agent);
  expect(await received("/restored", 1)).toHaveLength(1);
});

test("stops and removals of webhooks at the same time all go through", async () => {
  for (let round = 0; round < 5; round++) {
    const { id: webhookId } = await add("/brief");
    const threadId = await run(call("hang"));
    await decide((await pendingOf(threadId))[0]);
    await until("it runs", async () => (await actionsOf(threadId, "running")).length > 0);
    await Promise.all([stopThread(member, { threadId }), removeWebhook(admin, { webhookId })]);
    expect([await actionsOf(threadId), await viewOf({ id: webhookId })]).toMatchObject([
      [{ status: "unknown" }],
      undefined,
    ]);
  }
});

test("a browser is alerted only to what its person can still decide", async () => {
  const [action] = await pendingOf(await run(call("wire")));
  await decide(action);
  const isAlerted = async (person) =>
    (await listAlerts(person)).some(({ actionId }) => actionId === action.id);
  expect(await Promise.all([otherReviewer, reviewer, member, auditor].map(isAlerted))).toEqual([
    true,
    false,
    false,
    false,
  ]);
});

test("Slack gets one message a second, and none once its hook is gone", async () => {
  for (const { id } of await listWebhooks(admin)) await removeWebhook(admin, { webhookId: id });
  const hook = await add("/paced", { kind: "slack", events: ["action.pending"] });
  const times = [];
  receiver.answer = () => (times.push(performance.now()) === 1 ? 200 : 410);
  await run([call("wire"), call("wire"), call("wire")]);
  await until("it is stopped", async () => (await viewOf(hook)).stopped);
  expect(times[1] - times[0]).toBeGreaterThanOrEqual(1000);
  await run(call("wire"));
  const { deliveries } = await viewOf(hook);
  expect(deliveries.map(({ status }) => status)).toEqual(["failed", "failed", "delivered"]);
  expect([times.length, await countFailingWebhooks(admin)]).toEqual([2, 1]);

  receiver.answer = () => 200;
  await retryWebhook(admin, { webhookId: hook.id });
  await expect.poll(() => viewOf(hook)).toMatchObject({ stopped: false, failing: 0 });
});

test("a person's runs in flight are limited, and a refusal leaves no thread", async () => {
  await app.start(agent, { COUNTERSIGN_RUNS_PER_PERSON: "2", COUNTERSIGN_WORKER: "off" });
  const before = await db().thread.count();
  const [threadId] = [await begin("One"), await begin("Two")];
  await expect(begin("Three")).rejects.toMatchObject({ code: "too_many" });
  expect(await db().thread.count()).toBe(before + 2);
  await createThread(otherMember, { agent: "test", message: "Mine" });
  await stopThread(member, { threadId });
  await begin("Three");
});
