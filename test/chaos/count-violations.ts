import { isDeepStrictEqual } from "node:util";
import { db } from "@/lib/infra/database";

const RUNS = ["approve", "edit"];

/** Compares what the reviewers sent and were told with what the tools wrote in the ledger. */
export async function countViolations({ ledger, state }) {
  const effects = ledger.read("pay");
  const rows = await db().action.findMany({ include: { decisions: { orderBy: { id: "asc" } } } });
  const actions = new Map(rows.map((row) => [row.id, row]));
  const acceptedFor = (actionId) => state.accepted.filter((sent) => sent.actionId === actionId);

  const repeats = (values) => values.length - new Set(values).size;
  const duplicateEffects = Math.max(
    repeats(effects.map((effect) => effect.actionId)),
    repeats(effects.map((effect) => effect.args.amount)),
    // A call that was asked about twice could be edited to two amounts.
    repeats(effects.map((effect) => actions.get(effect.actionId)?.proposedArgs)),
  );

  const unapprovedEffects = effects.filter(({ actionId, threadId, args }) => {
    const accepted = acceptedFor(actionId);
    const candidates =
      accepted.length > 0 ? accepted : state.unanswered.filter((sent) => sent.actionId === actionId);
    return !candidates.some(
      (sent) => RUNS.includes(sent.type) && sent.threadId === threadId && isDeepStrictEqual(sent.args, args),
    );
  }).length;

  const lostDecisions = state.accepted.filter(({ actionId, type }) => {
    const { status, decisions = [] } = actions.get(actionId) ?? {};
    if (acceptedFor(actionId).length > 1 || decisions[0]?.type !== type) return true;
    if (!RUNS.includes(type)) return status !== { reject: "rejected", respond: "responded" }[type];
    const ran = effects.some((effect) => effect.actionId === actionId);
    return decisions.at(-1).type === "failed" ? ran : !(ran && status === "succeeded");
  }).length;

  const stuckThreads = await db().thread.count({
    where: { OR: [{ midTurn: true }, { dueAt: { not: null } }, { error: { not: null } }] },
  });
  return { duplicateEffects, unapprovedEffects, lostDecisions, stuckThreads };
}
