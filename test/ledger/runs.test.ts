import { expect, test } from "vitest";
import { db } from "@/lib/infra/database";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { begin, decideNext, settled, threadOf } from "../harness/drive";
import { member } from "../harness/people";
import { call, PlanModel } from "../harness/plan-model";
import { testTools } from "../harness/tools";
import { until } from "../harness/until";

const app = useApp();

test("each run has a typed ending, which no wording of an error can imitate", async () => {
  const { pay, look } = testTools();
  const imitation = "The agent paused at its cap of 2 model calls in one run.";
  const moves = [() => new Promise(() => {}), () => Promise.reject(new Error(imitation))];
  const model = new PlanModel(() => moves.shift()?.());
  await app.start({ model, tools: [pay, look], interruptOn: { pay: true }, caps: { modelCalls: 2 } });
  const threadId = await begin(call("look"), call("look"), call("pay", { amount: 1 }));
  const retried = async () => {
    await retryThread(member, { threadId });
    await settled(threadId);
    return threadOf(threadId);
  };
  await until("the model is called", () => moves.length === 1);
  await stopThread(member, { threadId });
  expect(await retried()).toMatchObject({ status: "failed", capped: false });
  expect(await retried()).toMatchObject({ status: "failed", capped: true, error: imitation });
  expect(await retried()).toMatchObject({ status: "waiting", capped: false, error: null });
  await decideNext(threadId);
  const runs = await db().run.findMany({ where: { threadId }, orderBy: { epoch: "asc" } });
  expect(runs.map(({ ending }) => ending)).toEqual(["stopped", "failed", "capped", "waiting", "finished"]);
});
