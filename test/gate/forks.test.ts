import { describe, expect, test } from "vitest";
import { db } from "@/lib/infra/database";
import { forkThread } from "@/lib/server/forks/fork-thread";
import { useApp } from "../harness/app";
import {
  decide,
  decideNext,
  fork,
  pendingOf,
  resultsOf,
  run,
  say,
  settled,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { auditor, member, otherMember, reviewer } from "../harness/people";
import { call, delegate, plan } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";

const app = useApp();
const texts = (messages, type) =>
  messages.filter((message) => message.type === type).map((message) => message.text);
const stepOf = async (id, tool, nth = 0) => (await stepsOf(id)).filter((step) => step.tool === tool)[nth];
const proposalOf = (call) => ({ id: call.batchId });

async function start() {
  const { pay, look, ask, effects } = testTools();
  await app.start({ tools: [pay, look, ask], interruptOn: { pay: true } });
  return effects;
}

async function storedRows(threadId) {
  const tables = ["checkpoints", "checkpoint_blobs", "checkpoint_writes"];
  const read = (table) =>
    db().$queryRawUnsafe(
      `SELECT t::text FROM langgraph.${table} t WHERE thread_id = $1 ORDER BY 1`,
      threadId,
    );
  return [await Promise.all(tables.map(read)), await stepsOf(threadId), await threadOf(threadId)];
}

test("a fork at the proposal asks afresh, and the source is not written", async () => {
  const effects = await start();
  const id = await run(call("look"), call("pay", { amount: 1 }));
  await decideNext(id);
  const before = await storedRows(id);

  const forked = await fork(id, proposalOf(await stepOf(id, "pay")));
  expect([await settled(forked), effects]).toEqual(["waiting", [paid(1)]]);
  await decideNext(forked, "reject");
  expect(await resultsOf(forked)).toEqual(["looked", "A reviewer rejected this call. It did not run."]);
  expect([await storedRows(id), effects]).toEqual([before, [paid(1)]]);
});

test("no fork, from any step, repeats an effect without a new approval", async () => {
  const effects = await start();
  const id = await run([
    call("pay", { amount: 1 }),
    delegate("general-purpose", call("pay", { amount: 2 }), call("look")),
  ]);
  while ((await decideNext(id)) === "waiting");
  for (const step of await stepsOf(id)) {
    const forked = await fork(id, step);
    const inherited = (await stepsOf(forked)).find((one) => one.id === step.id);
    expect(inherited).toEqual(step);
    while ((await settled(forked)) === "waiting") await decideNext(forked, "reject");
    expect(await settled(forked)).toBe("idle");
    expect((await stepsOf(forked)).map((one) => one.kind).sort()).toEqual(
      (await stepsOf(id)).map((one) => one.kind).sort(),
    );
  }
  expect(effects).toHaveLength(2);
});

test("a fork at a pause waits apart from its source", async () => {
  const effects = await start();
  const id = await run(delegate("general-purpose", call("look"), call("pay", { amount: 1 })));
  const forked = await fork(id, await stepOf(id, "pay"));
  expect(await decideNext(forked, { type: "edit", args: { amount: 2 } })).toBe("idle");
  expect([await settled(id), effects]).toEqual(["waiting", [paid(2)]]);
  expect((await stepOf(forked, "look")).threadId).toBe(id);
});

test("a fork does not inherit the answer to a question that it asks again", async () => {
  await start();
  const id = await run(call("ask", { questions: ["One", "Two"] }));
  await decideNext(id, { type: "respond", value: 1 });
  expect(await pendingOf(await fork(id, await stepOf(id, "ask")))).toMatchObject([{ summary: "One" }]);
});

describe("a fork with a message", () => {
  test("knows what came before it; the source and other threads do not know it", async () => {
    await start();
    const id = await run("Noted: vegan");
    await say(id, "Suggest dinner");
    const suggestion = (await stepsOf(id)).at(-1);
    await fork(id, suggestion, "Actually, gluten-free too");
    expect(texts(app.requests.at(-1), "human").slice(1)).toEqual([
      "Suggest dinner",
      "Actually, gluten-free too",
    ]);
    await say(id, "And dessert?");
    expect(texts(app.requests.at(-1), "human").slice(1)).toEqual(["Suggest dinner", "And dessert?"]);
    expect(texts(app.requests.at(-1), "ai")[0]).toBe("Noted: vegan");
    await run("Hello");
    expect(app.requests.at(-1).filter((message) => message.type !== "system")).toHaveLength(1);
  });

  test("keeps the results of the calls that had finished", async () => {
    const effects = await start();
    const id = await run([call("pay", { amount: 1 }), call("pay", { amount: 2 })]);
    await decide((await pendingOf(id)).find((action) => action.currentArgs.amount === 1));
    await settled(id);
    await fork(id, await stepOf(id, "pay"), "Stop there");
    expect(texts(app.requests.at(-1), "tool")).toEqual([
      "paid 1",
      "This call was cancelled and did not run.",
    ]);
    expect([await settled(id), effects]).toEqual(["waiting", [paid(1)]]);
  });

  test("works from every step outside a subagent, with one model call, and is refused inside one", async () => {
    await start();
    const id = await run(call("look"), delegate("general-purpose", call("look")));
    for (const step of await stepsOf(id)) {
      const asked = app.requests.length;
      const forking = fork(id, step, plan("Forked"));
      if (step.parentId) await expect(forking).rejects.toMatchObject({ code: "invalid" });
      else
        expect([(await stepsOf(await forking)).at(-1).text, app.requests.length]).toEqual([
          "Forked",
          asked + 1,
        ]);
    }
  });
});

test("a fork of a fork can start from a step that it inherited, with the files as they were", async () => {
  await start();
  const write = (content) => call("write_file", { file_path: "/a.txt", content });
  const id = await run(write("first"), write("second"));
  const child = await fork(id, (await stepsOf(id)).at(-1), "Hello");
  const grandchild = await fork(
    child,
    await stepOf(child, "write_file"),
    plan(call("read_file", { file_path: "/a.txt" })),
  );
  expect((await resultsOf(grandchild)).slice(1)).toEqual([expect.stringContaining("first")]);
  expect(await threadOf(grandchild)).toMatchObject({ parentId: child });
});

test("a fork needs the right to read the source and to chat", async () => {
  await start();
  const threadId = await run("Hello");
  const stepId = (await stepsOf(threadId))[0].id;
  await expect(forkThread(otherMember, { threadId, stepId })).rejects.toMatchObject({ code: "not_found" });
  await expect(forkThread(reviewer, { threadId, stepId })).rejects.toMatchObject({ code: "not_found" });
  await expect(forkThread(auditor, { threadId, stepId })).rejects.toMatchObject({ code: "forbidden" });
  await expect(forkThread(member, { threadId, stepId: "nope" })).rejects.toMatchObject({ code: "not_found" });
});
