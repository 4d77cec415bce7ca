// How format-1-open.backup and its .json were made. With this folder copied into a checkout of b938762:
//   COUNTERSIGN_DATA_DIR=DIR node scripts/run-ts.mjs test/upgrade/store-open-work.ts
//   COUNTERSIGN_DATA_DIR=DIR node dist/cli.js backup test/upgrade/format-1-open.backup
import { writeFileSync } from "node:fs";
import { Closers } from "@/lib/cli/closers";
import { startRuntime } from "@/lib/cli/start-runtime";
import { readSettings } from "@/lib/infra/settings";
import { resolveAction } from "@/lib/server/actions/decide";
import { forkThread } from "@/lib/server/forks/fork-thread";
import { deleteThread } from "@/lib/server/threads/delete-thread";
import { createThread } from "@/lib/server/threads/messages";
import { actionsOf, decide, decideNext, pendingOf, run, settled, stepsOf, threadOf } from "../harness/drive";
import { addPeople, member, otherReviewer, reviewer } from "../harness/people";
import { call, delegate } from "../harness/plan-model";
import { until } from "../harness/until";
import { openWorkAgent } from "./open-work";

const effects = [];
const config = { agents: { test: openWorkAgent(effects, { faulty: true }) } };
const settings = { ...readSettings(process.env), concurrency: 1 };
await startRuntime({ settings, origin: "http://127.0.0.1", config, notice() {} }, new Closers());
await addPeople();

const retry = async (id) =>
  resolveAction(reviewer, { actionId: (await actionsOf(id))[0].id, outcome: "retry" });
const looked = await run(call("look"), call("wire", { amount: 20 }));
const rewritten = (
  await forkThread(reviewer, { threadId: looked, stepId: (await stepsOf(looked))[2].id, edit: "Verified" })
).id;
await settled(rewritten);
const threads = {
  pending: await run(call("pay", { amount: 11 })),
  halfApproved: await run(call("wire", { amount: 12 })),
  running: await run(call("pay", { amount: 13, bank: "slow" })),
  unknown: await run(call("pay", { amount: 14, bank: "far" })),
  approved: await run(call("pay", { amount: 15 })),
  retriedAlone: await run(call("wire", { amount: 16, bank: "far" })),
  edited: await run(call("pay", { amount: 1 })),
  editedAcross: await run(delegate("clerk", call("order", { amount: 5 }))),
  transformed: await run(call("cents", { amount: 1 })),
  asked: await run(call("confirm", { amount: 18 })),
  rewritten: (
    await forkThread(otherReviewer, { threadId: rewritten, stepId: (await stepsOf(rewritten))[3].id })
  ).id,
  capped: await run(...Array(5).fill(call("look"))),
  failed: (await createThread(member, { agent: "test", message: "Fail" })).id,
};
const deleted = await run(call("pay", { amount: 19 }));
const { id: deletedAction } = await decide((await pendingOf(deleted))[0]);
await settled(deleted);
await deleteThread(member, { threadId: deleted });
await decideNext(threads.halfApproved);
await decideNext(threads.unknown);
await retry(threads.unknown);
await decideNext(threads.retriedAlone);
await decideNext(threads.retriedAlone, "approve", otherReviewer);
await decideNext(threads.edited, { type: "edit", args: { amount: 17 } });
threads.expiring = await run(call("rush", { amount: 21 }));

// This call takes the worker's one slot, so what is decided after it does not start.
await decide((await pendingOf(threads.running))[0]);
await until("it runs", () => effects.includes(13));
await decide((await pendingOf(threads.approved))[0]);
await decide((await pendingOf(threads.editedAcross))[0], { type: "edit", args: { amount: 50_000 } });
await retry(threads.retriedAlone);

const stored = {};
for (const [name, id] of Object.entries(threads))
  stored[name] = { thread: await threadOf(id), actions: await actionsOf(id) };
writeFileSync("test/upgrade/format-1-open.json", `${JSON.stringify({ stored, deletedAction }, null, 2)}\n`);
process.exit();
