import { interrupt } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { resolveAction } from "@/lib/server/actions/decide";
import { doubtRestoredActions } from "@/lib/server/actions/recheck-actions";
import { retryThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, pendingOf, resultsOf, run, settled } from "../harness/drive";
import { admin, member, reviewer } from "../harness/people";
import { call, delegate } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp();
const askAbout = (...amounts) =>
  interrupt({
    actionRequests: amounts.map((amount) => ({ name: "wire", args: { amount } })),
    reviewConfigs: [{ actionName: "wire", allowedDecisions: ["approve", "edit", "reject"] }],
  }).decisions.map(({ type }) => type);
const resolve = ({ id }, outcome) => resolveAction(reviewer, { actionId: id, outcome, attempt: 1 });

describe("a request from middleware", () => {
  function reviewing() {
    const answers = [];
    const review = createMiddleware({ name: "review", beforeAgent: () => void answers.push(...askAbout(5)) });
    return { answers, middleware: [review] };
  }

  test("in a subagent comes under that subagent's rules, when it is edited too", async () => {
    const interruptOn = { wire: { when: ({ args }) => args.amount > 5, approvals: 2, addedAtRunTime: true } };
    await app.start({
      subagents: [{ name: "clerk", description: "clerk", middleware: reviewing().middleware, interruptOn }],
    });
    const [action] = await pendingOf(await run(delegate("clerk", "Hi")));
    expect(action).toMatchObject({ subagentPath: ["clerk"], askedBy: "middleware" });
    expect(await decide(action, { type: "edit", args: { amount: 6 } })).toMatchObject({ approvalsNeeded: 2 });
  });

  test("is not spent by a run that fails before it could be handed over", async () => {
    const { answers, middleware } = reviewing();
    const contexts = [{}, null, {}];
    await app.start({ middleware, context: () => contexts.shift() ?? Promise.reject(new Error("Down")) });
    const id = await run("Hello");
    expect([await decideNext(id), await actionsOf(id)]).toMatchObject(["failed", [{ status: "approved" }]]);
    await retryThread(member, { threadId: id });
    expect([await settled(id), answers]).toEqual(["idle", ["approve"]]);
  });

  test.each(["succeeded", "failed"])(
    "that a restore doubted is not granted once a reviewer says %s",
    async (outcome) => {
      const { answers, middleware } = reviewing();
      await app.start({ middleware });
      const id = await run("Hello");
      await app.start({ middleware }, { COUNTERSIGN_WORKER: "off" });
      const action = await decide((await pendingOf(id))[0]);
      await doubtRestoredActions();
      await app.start({ middleware });
      await resolve(action, outcome);
      expect([await settled(id), answers]).toEqual(["idle", ["reject"]]);
    },
  );
});

test.each([
  ["approve", [["approve"]]],
  ["reject", []],
])(
  "a tool that a deploy gates while it waits for its request needs its own decision: %s",
  async (decision, expected) => {
    const answers = [];
    const tools = [testTools().acting("asker", () => String(answers.push(askAbout(5))))];
    await app.start({ tools });
    const id = await run(call("asker"));
    await app.start({ tools, interruptOn: { asker: { reviewers: ["admin"] } } });
    expect([await decideNext(id), answers]).toEqual(["waiting", []]);
    expect([await decideNext(id, decision, admin), answers]).toEqual(["idle", expected]);
  },
);

test("two requests in turn from one tool are decided apart", async () => {
  await app.start({ tools: [testTools().acting("asker", () => [askAbout(5), askAbout(9000)].join())] });
  const id = await run(call("asker"));
  expect([await decideNext(id), await decideNext(id, "reject")]).toEqual(["waiting", "idle"]);
  expect(await resultsOf(id)).toEqual(["approve,reject"]);
});

test("the model hears of each call of a request whose outcomes differ", async () => {
  const timeOut = () => Promise.reject(new DOMException("No answer", "TimeoutError"));
  await app.start({ tools: [testTools().acting("asker", () => askAbout(5, 7) && timeOut())] });
  const id = await run(call("asker"));
  await decideNext(id);
  await decideNext(id);
  const [first, second] = await actionsOf(id);
  await resolve(first, "succeeded");
  await resolve(second, "failed");
  await settled(id);
  expect(await resultsOf(id)).toEqual([expect.stringMatching(/5\}: took effect\n.*7\}: had no effect/)]);
});
