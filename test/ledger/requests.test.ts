import { interrupt } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { resolveAction } from "@/lib/server/actions/decide";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import {
  actionsOf,
  decide,
  decideNext,
  fork,
  pendingOf,
  resultsOf,
  run,
  settled,
  stepsOf,
} from "../harness/drive";
import { admin, member, otherReviewer, reviewer } from "../harness/people";
import { call, delegate } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";
import { latch, until } from "../harness/until";

const app = useApp();
const wire = { name: "wire", args: { amount: 5 }, description: "Wire 5" };
const ALL = ["approve", "edit", "reject", "respond"];
const stock = (...requests) => ({
  actionRequests: requests,
  reviewConfigs: requests.map(({ name }) => ({ actionName: name, allowedDecisions: ALL })),
});
const inbox = {
  action_request: { action: "wire", args: wire.args },
  config: { allow_accept: true, allow_edit: true, allow_respond: true, allow_ignore: true },
  description: "Wire 5",
};

/** A tool that raises `request`, and then acts on whatever it is told. */
async function start(request, { after = (answer) => JSON.stringify(answer), options, ...more } = {}) {
  const answers = [];
  const { acting, pay, effects } = testTools();
  const asker = acting("asker", () => {
    const answer = interrupt(request, options);
    answers.push(answer);
    return after(answer, answers);
  });
  await app.start({ tools: [asker, pay], interruptOn: { pay: true }, ...more });
  return { answers, effects };
}

const DECISIONS = [
  { type: "approve" },
  { type: "edit", args: { amount: 6 } },
  { type: "reject", message: "No" },
  { type: "respond", message: "Done by hand" },
];
const inStockForm = (key) => [
  { type: "approve" },
  { type: "edit", [key]: { name: "wire", args: { amount: 6 } } },
  { type: "reject", message: "No" },
  { type: "respond", message: "Done by hand" },
];
const listed = (decisions) => decisions.map((one) => ({ decisions: [one] }));
const inInboxForm = [
  [{ type: "accept", args: { action: "wire", args: { amount: 5 } } }],
  [{ type: "edit", args: { action: "wire", args: { amount: 6 } } }],
  [{ type: "ignore", args: null }],
  [{ type: "response", args: "Done by hand" }],
];

test.each([
  ["the JavaScript middleware", stock(wire), listed(inStockForm("editedAction"))],
  [
    "the Python middleware",
    { action_requests: [wire], review_configs: [{ action_name: "wire", allowed_decisions: ALL }] },
    listed(inStockForm("edited_action")),
  ],
  ["one call at a time", { type: "tool_approval", tool_call_id: "1", ...wire }, inStockForm("edited_action")],
  ["agent-inbox", inbox, inInboxForm],
  ["agent-inbox, in a list", [inbox], inInboxForm],
])(
  "a request in the shape of %s is a reviewer's to decide, and is answered in kind",
  async (_name, request, expected) => {
    const { answers } = await start(request);
    for (const decision of DECISIONS) {
      const id = await run(call("asker"));
      expect(await pendingOf(id)).toMatchObject([
        { kind: "approval", tool: "wire", summary: "Wire 5", currentArgs: { amount: 5 }, askedBy: "asker" },
      ]);
      await expect(decideNext(id, decision, member)).rejects.toMatchObject({ code: "forbidden" });
      expect(await decideNext(id, decision)).toBe("idle");
    }
    expect(answers).toEqual(expected);
  },
);

test("it allows the decisions that it names, so that no typed word can break the thread", async () => {
  const argsSchema = { type: "object", properties: { amount: { type: "number", maximum: 9 } } };
  const { answers } = await start({
    actionRequests: [wire],
    reviewConfigs: [{ actionName: "wire", allowedDecisions: ["approve", "edit"], argsSchema }],
  });
  const id = await run(call("asker"));
  for (const decision of [
    { type: "respond", message: "approve" },
    { type: "edit", args: { amount: 10 } },
  ])
    await expect(decideNext(id, decision)).rejects.toMatchObject({ code: "invalid" });
  expect([await decideNext(id), answers]).toEqual(["idle", [{ decisions: [{ type: "approve" }] }]]);
  expect(await actionsOf(id)).toMatchObject([
    { status: "succeeded", executedArgs: { amount: 5 }, attempt: 1 },
  ]);
});

test("agent-inbox's missing flags, and a response schema, limit the decisions too", async () => {
  await start({ ...inbox, config: { allow_accept: true, allow_ignore: true } });
  expect(await pendingOf(await run(call("asker")))).toMatchObject([
    { allowedDecisions: ["approve", "reject"] },
  ]);
  const responseSchema = z.discriminatedUnion("type", [
    z.object({ type: z.literal("approve") }),
    z.object({ type: z.literal("respond"), message: z.string() }),
  ]);
  await start({ type: "tool_approval", tool_call_id: "1", ...wire }, { options: { responseSchema } });
  expect(await pendingOf(await run(call("asker")))).toMatchObject([
    { allowedDecisions: ["approve", "respond"] },
  ]);
});

test("each call of a request has its own card, and the answers keep their order", async () => {
  const { answers } = await start(stock(wire, { ...wire, args: { amount: 7 } }));
  const id = await run(delegate("general-purpose", call("asker")));
  const [first, second] = await pendingOf(id);
  await decide(second);
  expect([await settled(id), answers]).toEqual(["waiting", []]);
  await decide(first, "reject");
  expect(await settled(id)).toBe("idle");
  expect(answers).toMatchObject([{ decisions: [{ type: "reject" }, { type: "approve" }] }]);
  expect(await actionsOf(id)).toMatchObject([{ status: "rejected" }, { status: "succeeded" }]);
});

test("the rules of the tool that it names hold for it, and for an edit", async () => {
  const rule = { when: ({ args }) => args.amount > 1000, approvals: 2, addedAtRunTime: true };
  const { answers } = await start(stock(wire), { interruptOn: { wire: rule } });
  const id = await run(call("asker"));
  expect(await decideNext(id, { type: "edit", args: { amount: 5000 } })).toBe("waiting");
  expect([await pendingOf(id), answers]).toMatchObject([[{ summary: "Wire: amount 5000" }], []]);
  expect(await decideNext(id, "approve", otherReviewer)).toBe("idle");
});

test("one that expires is answered with a rejection", async () => {
  const { answers } = await start(stock(wire), {
    interruptOn: { wire: { expiresIn: 50, addedAtRunTime: true } },
  });
  await run(call("asker"));
  await expect.poll(() => answers).toMatchObject([{ decisions: [{ type: "reject" }] }]);
});

test("a fork asks afresh, and so does a retry after a stop", async () => {
  const { answers } = await start(stock(wire));
  const id = await run(call("asker"));
  await stopThread(member, { threadId: id });
  await retryThread(member, { threadId: id });
  await settled(id);
  await decideNext(id);
  const forked = await fork(id, (await stepsOf(id))[1]);
  expect([await pendingOf(forked), answers.length]).toMatchObject([[{ kind: "approval" }], 1]);
});

describe("an approval is handed over once", () => {
  const timesOutOnce = (_answer, answers) =>
    answers.length > 1 ? "wired" : Promise.reject(new DOMException("No answer", "TimeoutError"));

  test.each([
    ["succeeded", /it took effect/, 1],
    ["failed", /it had no effect/, 1],
    ["retry", /^wired$/, 2],
  ])("and its outcome is unknown until a reviewer says %s", async (outcome, told, runs) => {
    const { answers, effects } = await start(stock(wire), { after: timesOutOnce });
    const id = await run([call("asker"), call("pay", { amount: 1 })]);
    const pendingFor = async (tool) => (await pendingOf(id)).find((action) => action.tool === tool);
    const { id: actionId } = await decide(await pendingFor("wire"));
    await settled(id);
    await decide(await pendingFor("pay"));
    expect([await settled(id), answers.length, effects.at(-1)]).toEqual(["waiting", 1, paid(1)]);
    await resolveAction(reviewer, { actionId, outcome, attempt: 1 });
    expect([await settled(id), (await resultsOf(id))[0], answers.length]).toEqual([
      "idle",
      expect.stringMatching(told),
      runs,
    ]);
  });

  test("when the run is stopped and retried", async () => {
    const release = latch();
    const { answers } = await start(stock(wire), { after: () => release.opened });
    const id = await run(call("asker"));
    await decide((await pendingOf(id))[0]);
    await until("it acts", () => answers.length);
    await stopThread(member, { threadId: id });
    await retryThread(member, { threadId: id });
    expect([await settled(id), await actionsOf(id)]).toMatchObject(["waiting", [{ status: "unknown" }]]);
    release.open("wired");
    await expect.poll(() => resultsOf(id)).toEqual(["wired"]);
    expect(answers).toHaveLength(1);
  });

  test("to middleware, which is asked afresh if it has to start over", async () => {
    const answers = [];
    const review = createMiddleware({
      name: "review",
      beforeAgent() {
        if (answers.push(interrupt(stock(wire))) === 1) throw new Error("Down");
      },
    });
    await app.start({ middleware: [review] });
    const id = await run("Hello");
    await expect(decideNext(id, "approve", member)).rejects.toMatchObject({ code: "forbidden" });
    expect(await decideNext(id)).toBe("failed");
    await retryThread(member, { threadId: id });
    expect([await settled(id), answers.length]).toEqual(["waiting", 1]);
    expect([await decideNext(id), answers.length]).toEqual(["idle", 2]);
  });
});

test("a gated tool that asks too needs both approvals, and a rejection of the second reaches it", async () => {
  const { answers } = await start(stock(wire), { interruptOn: { asker: true } });
  for (const decision of ["approve", "reject"]) {
    const id = await run(call("asker"));
    expect([await decideNext(id), await decideNext(id, decision)]).toEqual(["waiting", "idle"]);
  }
  expect(answers.map(({ decisions }) => decisions[0].type)).toEqual(["approve", "reject"]);
});

test("a rule can name who answers a tool's plain question", async () => {
  const { answers } = await start("Which account?", {
    interruptOn: { asker: { when: () => false, answeredBy: ["admin"] } },
  });
  const id = await run(call("asker"));
  const answer = { type: "respond", message: "Savings" };
  for (const person of [member, reviewer])
    await expect(decideNext(id, answer, person)).rejects.toMatchObject({ code: "forbidden" });
  expect([await decideNext(id, answer, admin), answers]).toEqual(["idle", ["Savings"]]);
});
