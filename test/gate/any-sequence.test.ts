import fc from "fast-check";
import { expect, test } from "vitest";
import { isAppError } from "@/lib/domain/errors";
import { resolveAction } from "@/lib/server/actions/decide";
import { verifyAudit } from "@/lib/server/audit/verify-audit";
import { forkThread } from "@/lib/server/forks/fork-thread";
import { sendMessage } from "@/lib/server/threads/messages";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { actionsOf, begin, decide, settled, stepsOf, threadOf } from "../harness/drive";
import { admin, member, otherReviewer, reviewer } from "../harness/people";
import { call, delegate, plan } from "../harness/plan-model";
import { paySchema, testTools } from "../harness/tools";

// For a longer search: PROPERTY_RUNS=500 PROPERTY_SEED=7 npx vitest run any-sequence
const numRuns = Number(process.env.PROPERTY_RUNS ?? 15);
const seed = Number(process.env.PROPERTY_SEED ?? 1);

const app = useApp();

const pay = fc.integer({ min: 1, max: 3 }).map((amount) => call("pay", { amount }));
const leaf = fc.oneof(
  { arbitrary: pay, weight: 4 },
  fc.constantFrom(call("look"), call("ask", { questions: ["?"] })),
);
const turnsOf = (item) =>
  fc.array(fc.array(item, { minLength: 1, maxLength: 3 }), { minLength: 1, maxLength: 2 });
const within = (name, item) => turnsOf(item).map((turns) => delegate(name, ...turns));
const plans = turnsOf(
  fc.oneof(
    { arbitrary: leaf, weight: 4 },
    within("general-purpose", leaf),
    within("outer", fc.oneof(leaf, within("inner", leaf))),
  ),
);

const RULES = [
  { pay: true },
  { pay: { approvals: 2 } },
  { pay: { allowedDecisions: ["approve", "reject"] } },
  { pay: true, task: true },
  { pay: { when: () => true }, task: { when: () => false } },
];

const move = (type, weight, fields = {}) => ({
  weight,
  arbitrary: fc.record({
    type: fc.constant(type),
    thread: fc.nat(),
    pick: fc.nat(),
    waits: fc.boolean(),
    ...fields,
  }),
});
const moves = fc.array(
  fc.oneof(
    move("decide", 8, { kind: fc.constantFrom("approve", "approve", "edit", "reject", "respond") }),
    move("repeat", 2),
    move("message", 2, { turns: plans, cancelPending: fc.boolean() }),
    move("fork", 2, { turns: fc.option(plans) }),
    move("stop", 1),
    move("retry", 1),
    move("restart", 1),
    move("changeRules", 1),
  ),
  { minLength: 6, maxLength: 20, size: "max" },
);

function createWorld() {
  const { look, ask, acting } = testTools();
  const world = { threads: [], sent: [], approvals: [], effects: [], rules: RULES[0] };
  const record = (args, { configurable, context }) => {
    world.effects.push({ actionId: configurable.actionId, threadId: context.threadId, args });
    return "paid";
  };
  const tools = [acting("pay", record, paySchema), look, ask];
  const subagents = [
    { name: "outer", description: "outer", subagents: [{ name: "inner", description: "inner" }] },
  ];
  world.restart = () => app.start({ tools, subagents, interruptOn: world.rules });
  world.send = async (action, decision, actor) => {
    world.sent.push([action, decision, actor]);
    await decide(action, decision, actor);
    if (decision.type !== "approve" && decision.type !== "edit") return;
    world.approvals.push({ action, by: actor.id, args: decision.args ?? action.currentArgs });
  };
  return world;
}

async function play(world, { type, thread, pick, kind, turns, cancelPending }) {
  const choose = (items) => items[pick % items.length];
  const threadId = world.threads[thread % world.threads.length];
  if (type === "decide") {
    const action = choose(await actionsOf(threadId, "pending"));
    const decision = {
      edit: { args: { amount: 10 + (pick % 5), to: "edited" } },
      respond: { message: "Yes" },
    };
    const chosen = action?.kind === "question" ? "respond" : kind;
    if (action)
      await world.send(
        action,
        { type: chosen, ...decision[chosen] },
        choose([reviewer, otherReviewer, admin]),
      );
  } else if (type === "repeat" && world.sent.length > 0) await world.send(...choose(world.sent));
  else if (type === "message")
    await sendMessage(member, { threadId, message: plan(...turns), cancelPending });
  else if (type === "fork") {
    const stepId = choose(await stepsOf(threadId)).id;
    world.threads.push(
      (await forkThread(member, { threadId, stepId, message: turns ? plan(...turns) : undefined })).id,
    );
  } else if (type === "stop") await stopThread(member, { threadId });
  else if (type === "retry") await retryThread(member, { threadId });
  else if (type === "restart" || type === "changeRules") {
    if (type === "changeRules") world.rules = choose(RULES);
    await world.restart();
  }
}

async function expectEveryThreadVisible({ threads }) {
  for (const id of threads) {
    const status = await settled(id);
    const open = await actionsOf(id, "pending,unknown");
    expect(await threadOf(id)).toMatchObject({ error: null, status: open.length > 0 ? "waiting" : "idle" });
    expect(await actionsOf(id, status === "idle" ? "approved,running,paused" : "approved,running")).toEqual(
      [],
    );
  }
}

/** Whatever a thread waits for, settling it must bring the thread to its end. */
async function finish(id) {
  while ((await settled(id)) === "waiting") {
    for (const action of await actionsOf(id, "pending,unknown")) {
      if (action.status === "unknown")
        await resolveAction(reviewer, { actionId: action.id, outcome: "failed" });
      else await decide(action, action.kind === "question" ? { type: "respond", message: "No" } : "reject");
    }
  }
  const { status, stopped } = await threadOf(id);
  expect(status).toBe("idle");
  if (!stopped) expect((await stepsOf(id)).filter((step) => !step.finishedAt)).toEqual([]);
}

function expectEveryEffectApprovedOnce({ effects, approvals }) {
  expect(new Set(effects.map((effect) => effect.actionId)).size).toBe(effects.length);
  for (const { actionId, threadId, args } of effects) {
    const given = approvals.filter(({ action }) => action.id === actionId && action.threadId === threadId);
    const signers = new Set(
      given.filter((one) => JSON.stringify(one.args) === JSON.stringify(args)).map((one) => one.by),
    );
    expect(signers.size).toBeGreaterThanOrEqual(given[0]?.action.approvalsNeeded || 1);
  }
}

test("no sequence of moves breaks the promise", { timeout: numRuns * 30_000 }, async () => {
  let effects = 0;
  const property = fc.asyncProperty(plans, moves, async (turns, sequence) => {
    const world = createWorld();
    await world.restart();
    world.threads.push(await begin(...turns));
    for (const one of sequence) {
      if (one.waits) await expectEveryThreadVisible(world);
      await play(world, one).catch((error) => {
        if (!isAppError(error)) throw error;
      });
    }
    await expectEveryThreadVisible(world);
    for (const id of world.threads) await finish(id);
    expectEveryEffectApprovedOnce(world);
    effects += world.effects.length;
  });
  await fc.assert(property, { seed, numRuns, endOnFailure: true });
  expect(effects).toBeGreaterThan(numRuns / 3);
  expect(await verifyAudit(admin)).toMatchObject({ ok: true });
});
