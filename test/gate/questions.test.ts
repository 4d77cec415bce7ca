import { interrupt } from "@langchain/langgraph";
import { createMiddleware } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, pendingOf, resultsOf, run, settled } from "../harness/drive";
import { member, otherMember } from "../harness/people";
import { call, delegate } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";

const app = useApp();
const ask = (...questions) => call("ask", { questions });
const answer = (id, value) => decideNext(id, { type: "respond", value }, member);

test("a member answers their agent's question, and nobody else's", async () => {
  await app.start({ tools: [testTools().ask] });
  const id = await run(ask("Both?"));
  expect(await pendingOf(id)).toMatchObject([
    { kind: "question", tool: "ask", summary: "Both?", allowedDecisions: ["respond"] },
  ]);
  await expect(decideNext(id, { type: "respond", message: "No" }, otherMember)).rejects.toMatchObject({
    code: "not_found",
  });
  await expect(decideNext(id, "approve", member)).rejects.toMatchObject({ code: "invalid" });
  expect(await decideNext(id, { type: "respond", message: "Both" }, member)).toBe("idle");
  expect(await resultsOf(id)).toEqual(['["Both"]']);
});

test("each of a tool's questions gets its own answer, which may be any JSON", async () => {
  await app.start({ tools: [testTools().ask] });
  const answers = [null, false, 0, "", [1, [2]], { ["a".repeat(32)]: "looks like a resume map" }];
  const id = await run(ask(...answers.map((_, i) => `Question ${i}`)));
  for (const [i, value] of answers.entries()) {
    expect(await pendingOf(id)).toMatchObject([{ summary: `Question ${i}` }]);
    await answer(id, value);
  }
  expect(await resultsOf(id)).toEqual([JSON.stringify(answers)]);
});

test("several questions at once are answered in any order, and no answer approves a call", async () => {
  const { ask: tool, pay, effects } = testTools();
  await app.start({ tools: [tool, pay], interruptOn: { pay: true } });
  const id = await run([ask("A"), call("pay", { amount: 1 }), delegate("general-purpose", ask("B", "C"))]);
  const stock = { decisions: [{ type: "approve" }] };
  for (const [summary, value] of [
    ["B", "b"],
    ["A", stock],
    ["C", "c"],
  ]) {
    const question = (await pendingOf(id)).find((action) => action.summary === summary);
    expect(question.subagentPath).toEqual(summary === "A" ? [] : ["general-purpose"]);
    await decide(question, { type: "respond", value }, member);
    expect(await settled(id)).toBe("waiting");
  }
  expect(await resultsOf(id)).toEqual([JSON.stringify([stock]), "", "Done", '["b","c"]']);
  expect([await pendingOf(id), effects]).toMatchObject([[{ tool: "pay" }], []]);
});

test("an answer must fit the question's schema", async () => {
  const responseSchema = z.object({ count: z.number() });
  const count = testTools().acting("count", () => String(interrupt("How many?", { responseSchema }).count));
  await app.start({ tools: [count] });
  const id = await run(call("count"));
  await expect(answer(id, { count: "two" })).rejects.toMatchObject({
    code: "invalid",
    fields: [{ path: ["count"] }],
  });
  await answer(id, { count: 2 });
  expect(await resultsOf(id)).toEqual(["2"]);
});

test("a gated tool that asks is paused, and is not entered again until it has its answer", async () => {
  const { acting, pay, effects } = testTools();
  const confirm = acting("confirm", () => interrupt("Code?"));
  await app.start({ tools: [confirm, pay], interruptOn: { confirm: true, pay: true } });
  const id = await run([call("confirm"), call("pay", { amount: 1 })]);
  const pendingFor = async (tool) => (await pendingOf(id)).find((action) => action.tool === tool);
  await decide(await pendingFor("confirm"));
  await settled(id);
  await decide(await pendingFor("pay"));
  expect([await settled(id), effects]).toEqual(["waiting", [{ tool: "confirm" }, paid(1)]]);
  expect(await actionsOf(id, "paused")).toMatchObject([{ tool: "confirm" }]);
  expect(await answer(id, "1234")).toBe("idle");
  expect(await resultsOf(id)).toEqual(["1234", "paid 1"]);
});

test("middleware can ask too", async () => {
  const first = createMiddleware({
    name: "first",
    beforeAgent: () => void interrupt({ question: "Begin?" }),
  });
  await app.start({ middleware: [first] });
  const id = await run("Hello");
  expect(await pendingOf(id)).toMatchObject([{ summary: "Begin?", stepId: null }]);
  expect(await answer(id, true)).toBe("idle");
});

test("a question that a stop cancelled is asked afresh on retry", async () => {
  await app.start({ tools: [testTools().ask] });
  const id = await run(ask("First", "Second"));
  await answer(id, 1);
  await stopThread(member, { threadId: id });
  await retryThread(member, { threadId: id });
  await settled(id);
  await answer(id, 2);
  expect((await actionsOf(id)).map((action) => action.status)).toEqual([
    "responded",
    "cancelled",
    "responded",
  ]);
  expect(await resultsOf(id)).toEqual(["[1,2]"]);
});
