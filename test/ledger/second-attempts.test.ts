import { expect, test } from "vitest";
import { z } from "zod";
import { resolveAction } from "@/lib/server/actions/decide";
import { stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { actionsOf, decideNext, run, settled } from "../harness/drive";
import { member, reviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp();
const times = (factor) => z.object({ amount: z.number().transform((amount) => amount * factor) });

/** A call whose outcome is unknown, and a way to deploy another schema for its tool. */
async function unknown() {
  const { acting, effects } = testTools();
  const timeOut = () => Promise.reject(new DOMException("No answer", "TimeoutError"));
  const deploy = (schema, env = {}) =>
    app.start({ tools: [acting("pay", timeOut, schema)], interruptOn: { pay: true } }, env);
  await deploy(times(1));
  const id = await run(call("pay", { amount: 1 }));
  await decideNext(id);
  const [{ id: actionId }] = await actionsOf(id);
  const retry = (more = {}) => resolveAction(reviewer, { actionId, outcome: "retry", attempt: 1, ...more });
  return { id, deploy, retry, amounts: () => effects.map(({ amount }) => amount) };
}

test("a retry after a deploy runs other values only once it names their revision", async () => {
  const { id, deploy, retry, amounts } = await unknown();
  await deploy(times(100));
  await retry();
  expect([await settled(id), await actionsOf(id)]).toMatchObject([
    "waiting",
    [{ status: "unknown", revision: 2 }],
  ]);
  await expect(retry()).rejects.toMatchObject({ code: "conflict" });
  expect(amounts()).toEqual([1]);
  await retry({ revision: 2 });
  await settled(id);
  expect(amounts()).toEqual([1, 100]);
});

test.each(["a stop", "a change of schema"])(
  "%s calls a retry off, and leaves the first outcome to be found",
  async (cause) => {
    const { id, deploy, retry, amounts } = await unknown();
    if (cause === "a stop") await deploy(times(1), { COUNTERSIGN_WORKER: "off" });
    else await deploy(times(1).extend({ note: z.string().optional() }));
    await retry();
    if (cause === "a stop") await stopThread(member, { threadId: id });
    await settled(id);
    expect([await actionsOf(id), amounts()]).toMatchObject([[{ status: "unknown" }], [1]]);
  },
);
