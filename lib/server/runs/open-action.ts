import type { Proposal } from "@/lib/agent/run/run-contract";
import { fromJsonText } from "@/lib/domain/json";
import type { UserBody } from "@/lib/domain/step";
import type { Transaction } from "@/lib/infra/database";
import type { Thread } from "@/lib/infra/generated/client";
import { rewritesOf } from "../forks/rewrites";
import type { ActionRow } from "../ledger/action-row";
import { propose } from "../ledger/ledger";
import { lineageOf, stepSources } from "../steps/lineage";
import type { Lease } from "./lease";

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
