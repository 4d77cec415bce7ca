import { resolve } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { signaturesOf, storyOf } from "@/lib/domain/receipt";
import { db } from "@/lib/infra/database";
import { notices } from "@/lib/infra/events";
import { getActionContext } from "@/lib/server/actions/action-context";
import { forecastEdit } from "@/lib/server/actions/draft-edit";
import { listQueue } from "@/lib/server/actions/queue";
import { getReceipt } from "@/lib/server/audit/get-receipt";
import { getFile } from "@/lib/server/steps/read-state";
import { createThread } from "@/lib/server/threads/messages";
import { useApp } from "../harness/app";
import { decide, pendingOf, run, settled } from "../harness/drive";
import { admin, member, otherReviewer, reviewer } from "../harness/people";
import { call, plan } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp();
const { acting, ask, pay } = testTools();
const labels = ({ marks }) => marks.map(({ label }) => label);
const proposed = async (...args) => (await pendingOf(await run(call(...args))))[0];
const rowOf = async ({ id }) => (await listQueue(admin)).items.find((row) => row.id === id);
const migrate = acting("migrate", undefined, z.object({ change: z.string() }));

test("each revision has its own marks: on the action, its row, its event and its receipt", async () => {
  await app.start({ tools: [migrate], interruptOn: { migrate: { show: { change: "sql" }, approvals: 2 } } });
  const rows = [];
  onTestFinished(notices.get().subscribe(({ event }) => event?.change && rows.push(event.change.row)));
  const action = await proposed("migrate", { change: "DELETE FROM orders" });
  const [all, one] = [["DELETE with no WHERE on orders"], ["DELETE on orders"]];
  expect([action.show, labels(action), labels(await rowOf(action))]).toEqual([{ change: "sql" }, all, all]);

  const args = { change: "DELETE FROM orders WHERE id = 1" };
  expect(labels(await forecastEdit(reviewer, { actionId: action.id, args }))).toEqual(one);
  const edited = await decide(action, { type: "edit", args });
  expect([labels(edited), labels(await rowOf(action))]).toEqual([one, one]);
  await expect
    .poll(() => rows.map((row) => [labels(row), row.approvals, row.approvalsNeeded]))
    .toEqual([
      [all, 0, 2],
      [one, 1, 2],
    ]);
  expect(await rowOf(action)).toMatchObject({ approvals: 1, approvalsNeeded: 2 });

  await decide(edited, { type: "edit", args: { change: "SELECT 1" } }, otherReviewer);
  const receipt = await getReceipt(admin, { actionId: action.id });
  expect(signaturesOf(receipt).map(({ reading }) => labels(reading))).toEqual([one, []]);
  expect(storyOf(receipt).reading.show).toEqual({ change: "sql" });
});

test("a rule's `show` overrules the schema, which overrules the value", async () => {
  const schema = z.object({ text: z.string().meta({ contentMediaType: "text/x-shellscript" }) });
  await app.start({
    tools: ["a", "b"].map((name) => acting(name, undefined, schema)),
    interruptOn: { a: true, b: { show: { text: "text", txet: "sql" } } },
  });
  const args = { text: "DROP TABLE a > b" };
  expect([labels(await proposed("a", args)), labels(await proposed("b", args))]).toEqual([
    ["Overwrites b"],
    [],
  ]);
  expect(app.notices).toEqual([expect.stringMatching(/rule for b shows txet, but its arguments are text\./)]);
});

test("a plain call has no marks, and a question may have some", async () => {
  await app.start({ tools: [pay, ask], interruptOn: { pay: true } });
  expect(await proposed("pay", { amount: 1 })).toMatchObject({ marks: [], show: {}, plain: true, mcp: null });
  const question = await proposed("ask", { questions: ["Is https://example.com@example.net/ yours?"] });
  expect(labels(question)).toEqual(["Really goes to example.net"]);
});

test("an open action that was stored with no marks gets them when a worker starts", async () => {
  const agent = { tools: [migrate], interruptOn: { migrate: true } };
  await app.start(agent);
  const action = await proposed("migrate", { change: "DROP TABLE orders" });
  await db().action.update({ where: { id: action.id }, data: { marks: null } });
  await db().revision.updateMany({ where: { actionId: action.id }, data: { reading: null } });
  expect(labels(await rowOf(action))).toEqual(["Not checked yet"]);
  await app.start(agent);
  const now = [await rowOf(action), ...(await pendingOf(action.threadId))];
  expect(now.map(labels)).toEqual([["DROP TABLE orders"], ["DROP TABLE orders"]]);
});

test("an MCP tool's action keeps what its server claims, through an edit", async () => {
  await app.start({
    mcpServers: { disk: { command: process.execPath, args: [resolve("test/mcp-disk-server.mjs")] } },
  });
  const action = await proposed("save_file", { path: "a", content: "b" });
  const edited = await decide(action, { type: "edit", args: { path: "a", content: "c" } });
  const hints = { readOnlyHint: false, destructiveHint: true };
  for (const one of [action, edited]) {
    expect(one.mcp).toEqual({ server: "disk", description: "Create a file, or overwrite one.", hints });
    expect(labels(one)).toEqual(["Its server calls it destructive"]);
  }
  await settled(action.threadId);
});

test("a reviewer reads a request's file as it was sent, though the agent has changed it", async () => {
  await app.start({ tools: [pay], interruptOn: { pay: true } });
  const path = "/attachments/bill.txt";
  const { id: threadId } = await createThread(member, {
    agent: "test",
    message: plan(
      call("edit_file", { file_path: path, old_string: "10", new_string: "900" }),
      call("pay", { amount: 900 }),
    ),
    attachments: [{ name: "bill.txt", data: btoa("Due: 10") }],
  });
  await settled(threadId);
  const { request } = await getActionContext(reviewer, { actionId: (await pendingOf(threadId))[0].id });
  const read = async (stepId) => String((await getFile(reviewer, { threadId, path, stepId })).parts[0]);
  expect(request.attachments).toEqual([{ name: "bill.txt", bytes: 7 }]);
  expect([await read(request.stepId), await read(undefined)]).toEqual(["Due: 10", "Due: 900"]);
});
