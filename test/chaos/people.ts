import { setTimeout as pause } from "node:timers/promises";
import { db } from "@/lib/infra/database";
import { call, delegate, plan } from "../harness/plan-model";
import { apiClient } from "../harness/process";
import { ADMIN_TOKEN } from "../processes/cluster";

const THREADS_IN_FLIGHT = 30;
const PATIENCE_MS = 3_000;

/** Null if no answer came, in which case the request may or may not have taken effect. */
function send(node, credentials, method, path, body) {
  const client = apiClient(node.url, credentials.cookie ? { ...credentials, origin: node.url } : credentials);
  return client.send(method, path, body, { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
}

/** Keeps starting threads. Every call in every plan has an amount of its own. */
export async function requester({ nodes, random, state }) {
  const pay = () => call("pay", { amount: state.nextAmount++, takesMs: random.between(0, 400) });
  const turn = () =>
    random.pick([
      pay,
      () => [pay(), pay(), call("say", { text: "beside" })],
      () => delegate("general-purpose", pay(), pay()),
      () => [delegate("general-purpose", pay()), delegate("general-purpose", [pay(), pay()]), pay()],
    ])();
  while (state.wantsMore()) {
    const where = { OR: [{ midTurn: true }, { dueAt: { not: null } }] };
    const inFlight = await db()
      .thread.count({ where })
      .catch(() => Infinity);
    const message =
      inFlight < THREADS_IN_FLIGHT && plan(...Array.from({ length: random.between(1, 3) }, turn));
    if (
      !message ||
      !(await send(random.pick(nodes), ADMIN_TOKEN, "POST", "/threads", { agent: "test", message }))
    ) {
      await pause(200);
    }
  }
}

function chooseDecision(action, { random, state }) {
  const type = random.pick(["approve", "approve", "approve", "edit", "edit", "reject", "respond"]);
  const args = type === "edit" ? { ...action.args, amount: state.nextAmount++ } : undefined;
  return { type, args, message: type === "respond" ? "Handled" : undefined };
}

/** Looks in the ledger, as a person would look in the payment system. A frozen tool might yet act, so that waits. */
function chooseResolution(action, { ledger, random, state }) {
  const isFrozen = state.isFrozen;
  if (ledger.read("pay").some((effect) => effect.actionId === action.id)) return "succeeded";
  return isFrozen || Date.now() - Date.parse(action.startedAt) < 1_000
    ? null
    : random.pick(["retry", "retry", "failed"]);
}

/** Sends rival decisions on one action to both processes at once, from two reviewers. */
export async function rivalReviewers(world, sessions) {
  const { nodes, random, state } = world;
  while (!state.isOver) {
    const list = await send(
      random.pick(nodes),
      sessions[0],
      "GET",
      "/actions?status=pending,unknown&limit=10",
    );
    const action = random.pick(list?.body.items ?? []);
    if (!action) await pause(100);
    else if (action.status === "unknown") {
      state.unknown.add(action.id);
      const body = { outcome: chooseResolution(action, world), startedAt: action.startedAt };
      if (!body.outcome) await pause(100);
      else
        await Promise.all(
          nodes.map((node, i) => send(node, sessions[i], "POST", `/actions/${action.id}/resolution`, body)),
        );
    } else {
      await Promise.all(
        nodes.map(async (node, i) => {
          const decision = chooseDecision(action, world);
          const sent = {
            actionId: action.id,
            threadId: action.threadId,
            type: decision.type,
            args: decision.args ?? action.args,
          };
          const answer = await send(node, sessions[i], "POST", `/actions/${action.id}/decision`, decision);
          if (answer?.status === 200) state.accepted.push(sent);
          else if (answer?.status === 409) state.conflicts += 1;
          else state.unanswered.push(sent);
          if (answer?.status === 500) state.serverErrors += 1;
        }),
      );
    }
  }
}
