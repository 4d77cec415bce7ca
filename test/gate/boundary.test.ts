import { createAgent } from "langchain";
import { expect, test } from "vitest";
import { getReceipt } from "@/lib/server/audit/get-receipt";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { TOKEN_ADMIN } from "@/lib/server/users/people";
import { useApp } from "../harness/app";
import { actionsOf, begin, decideNext, run, settled } from "../harness/drive";
import { admin, member } from "../harness/people";
import { call, delegate, PlanModel } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";
import { until } from "../harness/until";

const app = useApp();

test.each([
  ["an ungated tool runs again", false, 2],
  ["one that its rule lets through does not", { when: () => false }, 1],
])("after a stop and a retry, %s", async (_name, rule, runs) => {
  const { acting, effects } = testTools();
  const note = acting("note", () => (effects.length === 1 ? new Promise(() => {}) : "noted"));
  await app.start({ tools: [note], interruptOn: { note: rule } });
  const threadId = await begin(call("note"));
  await until("it starts", () => effects.length);
  await stopThread(member, { threadId });
  await retryThread(member, { threadId });
  await settled(threadId);
  expect(effects).toHaveLength(runs);
});

test("a trusted subagent's calls pass no gate", async () => {
  const { acting, effects } = testTools();
  const runnable = createAgent({ model: new PlanModel(), tools: [acting("send")] });
  await app.start({ subagents: [{ name: "own", description: "own", runnable, trusted: true }] });
  const id = await run(delegate("own", call("send")));
  expect([effects, await actionsOf(id)]).toEqual([[{ tool: "send" }], []]);
});

test("the admin token is an account of its own, and the record shows what it did", async () => {
  const { pay, effects } = testTools();
  const env = { COUNTERSIGN_ADMIN_TOKEN: "t".repeat(32) };
  await app.start({ tools: [pay], interruptOn: { pay: { approvals: 2 } } }, env);
  const id = await run(call("pay", { amount: 1 }));
  for (const account of [admin, TOKEN_ADMIN]) await decideNext(id, "approve", account);
  const { entries } = await getReceipt(admin, { actionId: (await actionsOf(id))[0].id });
  expect([effects, entries.flatMap(({ actor }) => actor?.id ?? [])]).toEqual([
    [paid(1)],
    [admin.id, TOKEN_ADMIN.id],
  ]);
});
