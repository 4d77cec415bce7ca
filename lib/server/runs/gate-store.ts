import { setTimeout as sleep } from "node:timers/promises";
import {
  type GateAction,
  type GateStore,
  type Proposal,
  type Report,
  RunHalted,
} from "@/lib/agent/run/run-contract";
import { fromJsonText, fromOptionalJsonText, type JsonObject, jsonEqual } from "@/lib/domain/json";
import type { UserBody } from "@/lib/domain/step";
import { db, isOutage, type Transaction, transaction } from "@/lib/infra/database";
import type { Prisma, Thread } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { log } from "@/lib/infra/log";
import { rewritesOf } from "../forks/rewrites";
import { type ActionRow, currentArgs, currentRevision } from "../ledger/action-row";
import { apply, propose } from "../ledger/ledger";
import { lineageOf, stepSources } from "../steps/lineage";
import { type Lease, RETRY_MS } from "./lease";

/** In a fork, the latest message may be someone else's, who must not then count as a second person. */
async function inheritedAuthor(tx: Transaction, thread: Thread): Promise<string[]> {
  if (lineageOf(thread).length === 0) return [];
  const message = await tx.step.findFirst({
    where: { kind: "user", parentId: null, OR: stepSources(thread) },
    orderBy: { seq: "desc" },
    select: { body: true },
  });
  return message ? [fromJsonText<UserBody>(message.body).author.id] : [];
}

/** Gives the ledger a proposal, with all that it must keep of the thread. */
export async function openAction(tx: Transaction, lease: Lease, proposal: Proposal): Promise<ActionRow> {
  const { id: threadId, familyId, agent, ownerId, requesterId } = lease.thread;
  const rewrites = await rewritesOf(tx, lease.thread);
  const others = [...(await inheritedAuthor(tx, lease.thread)), ...rewrites.map(({ by }) => by.id)];
  const askerIds = [...new Set([ownerId, requesterId, ...others])];
  await tx.thread.updateMany({ where: { id: threadId, hasActions: false }, data: { hasActions: true } });
  lease.thread = { ...lease.thread, hasActions: true };
  return propose(tx, { ...proposal, threadId, familyId, agent, ownerId, requesterId, askerIds, rewrites });
}

export const GATE_ROW = {
  omit: { files: true },
  include: { revisions: { orderBy: { number: "asc" } } },
} as const satisfies Prisma.ActionDefaultArgs;

export type GateRow = Prisma.ActionGetPayload<typeof GATE_ROW>;

function toGateAction(row: GateRow): GateAction {
  const args = currentArgs(row);
  const { input, judged } = currentRevision(row);
  return {
    id: row.id,
    status: row.status,
    tool: row.tool,
    revision: row.revision,
    args,
    input: fromOptionalJsonText<JsonObject>(input),
    judged,
    edited: row.edited && !jsonEqual(args, fromJsonText(row.revisions[0]?.args ?? "")),
    everStarted: row.attempt > 0,
    schema: row.schema,
    schemaHash: row.schemaHash,
    repeatable: row.repeatable,
    stored: fromOptionalJsonText(row.stored),
    outcome: fromOptionalJsonText<string>(row.outcome),
  };
}

/** Safe to repeat, since a claim whose answer was lost is known by its id. */
async function claimAll(
  tx: Transaction,
  actions: GateAction[],
  claimId: string,
  by: string,
): Promise<boolean> {
  const isOurs = ({ status, attempts }: ActionRow): boolean =>
    status === "running" && attempts.at(-1)?.claimId === claimId;
  for (const { id } of actions.slice(1)) {
    const row = await apply(tx, id, { type: "expire" });
    if (row.status !== "approved" && row.status !== "paused" && !isOurs(row)) return false;
  }
  for (const [index, { id, args }] of actions.entries()) {
    if (isOurs(await apply(tx, id, { type: "claim", claimId, by, args }))) continue;
    if (index === 0) return false;
    throw new RunHalted("An action is no longer approved");
  }
  return true;
}

/** It needs no lease, and waits out an outage even after its run has ended. */
async function reportAll(actions: GateAction[], claimId: string, report: Report): Promise<void> {
  for (;;) {
    try {
      return await transaction(async (tx) => {
        for (const { id } of actions) await apply(tx, id, { type: "report", claimId, ...report });
      });
    } catch (error) {
      if (!isOutage(error)) {
        log.error({ err: error, actionId: actions[0]?.id }, "A tool's result could not be recorded");
        throw error;
      }
      await sleep(RETRY_MS, undefined, { ref: false });
    }
  }
}

export function createGateStore(lease: Lease): GateStore {
  const { id: threadId, workerId } = lease.thread;
  return {
    async findActions(callKey) {
      const query = { ...GATE_ROW, where: { threadId, callKey }, orderBy: { position: "asc" } } as const;
      const rows = lease.thread.hasActions ? await lease.persist(() => db().action.findMany(query)) : [];
      const own = rows.find(({ key }) => key === callKey);
      return { own: own && toGateAction(own), asked: rows.filter((row) => row !== own).map(toGateAction) };
    },

    propose: (proposal) =>
      lease.write(async (tx) => toGateAction({ ...(await openAction(tx, lease, proposal)), stored: null })),

    revise: ({ id, revision, status }, draft) =>
      lease.write(async (tx) => {
        const row = await apply(tx, id, { type: "revise", revision, draft });
        return row.revision !== revision || row.status !== status;
      }),

    cancel: ({ id }, cause) =>
      lease.write(async (tx) => void (await apply(tx, id, { type: "cancel", cause }))),

    async claim(actions) {
      const claimId = newId();
      const isClaimed = await lease.write((tx) => claimAll(tx, actions, claimId, workerId ?? ""));
      return isClaimed ? { report: (report) => reportAll(actions, claimId, report) } : null;
    },

    confirmLease: () => lease.confirm(),
  };
}
