import { type GateAction, type GateStore, RunHalted } from "@/lib/agent/run/run-contract";
import { fromJsonText, fromOptionalJsonText, jsonEqual, toJsonText } from "@/lib/domain/json";
import { db } from "@/lib/infra/database";
import { announce } from "@/lib/infra/events";
import type { Action } from "@/lib/infra/generated/client";
import { sha256 } from "@/lib/infra/hash";
import { currentArgs } from "../actions/action-rows";
import { moveAction } from "../actions/move-action";
import { appendAudit } from "../audit/append-audit";
import type { Lease } from "./lease";
import { openAction } from "./open-action";

/** Of a longer result, the action and the audit trail keep the start. Its step keeps it all. */
const OUTCOME_CHARACTERS = 20_000;

function toGateAction(row: Action): GateAction {
  const args = currentArgs(row);
  return {
    id: row.id,
    status: row.status,
    tool: row.tool,
    summary: row.summary,
    args,
    edited: row.editedArgs !== null && !jsonEqual(args, fromJsonText(row.proposedArgs)),
    everStarted: row.startedAt !== null,
    schemaHash: row.schemaHash,
    repeatable: row.repeatable,
    stored: fromOptionalJsonText(row.stored),
    outcome: fromOptionalJsonText<string>(row.outcome),
  };
}

function abridged(text: string): string {
  if (text.length <= OUTCOME_CHARACTERS) return text;
  const rest = (text.length - OUTCOME_CHARACTERS).toLocaleString("en");
  return `${text.slice(0, OUTCOME_CHARACTERS)}\n[${rest} more characters; sha256 of the whole: ${sha256(text)}]`;
}

export function createGateStore(lease: Lease): GateStore {
  const threadId = lease.thread.id;
  return {
    async findAction(key) {
      if (!lease.thread.hasActions) return null;
      const row = await lease.persist(() =>
        db().action.findUnique({ where: { threadId_key: { threadId, key } } }),
      );
      return row && toGateAction(row);
    },

    propose: (proposal) => lease.write(async (tx) => toGateAction(await openAction(tx, lease, proposal))),

    start: ({ id, tool, summary, edited, args }) =>
      lease.write(async (tx, isRepeat) => {
        if (!(await moveAction(tx, id, "running", { startedAt: new Date() }))) {
          // Only this run can have marked it, in a commit whose answer was lost, and it has not started the tool.
          if (isRepeat && (await tx.action.count({ where: { id, status: "running" } })) === 1) return;
          throw new RunHalted("The action is no longer approved");
        }
        await announce(tx, "action", lease.thread);
        await appendAudit(tx, {
          type: "action.started",
          threadId,
          actionId: id,
          details: { tool, summary, ...(edited && { edited }), args },
        });
      }),

    settle: ({ id, tool, summary, edited }, { status, stored, outcome }) =>
      lease.write(async (tx) => {
        const text = outcome === undefined ? null : abridged(outcome);
        const moved = await moveAction(tx, id, status, {
          stored: stored === undefined ? null : toJsonText(stored),
          outcome: text === null ? null : toJsonText(text),
          finishedAt: status === "paused" || status === "unknown" ? null : new Date(),
        });
        if (!moved) return;
        await announce(tx, "action", lease.thread);
        await appendAudit(tx, {
          type: `action.${status}`,
          threadId,
          actionId: id,
          details: { tool, summary, ...(edited && { edited }), outcome: text },
        });
      }),

    confirmLease: () => lease.confirm(),
  };
}
