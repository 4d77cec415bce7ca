import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { resolveAction } from "@/lib/server/actions/decide";
import { workerAlive } from "@/lib/server/workers/liveness";
import { actionsOf, begin, decide, pendingOf, resultsOf, run, settled, stepsOf } from "../harness/drive";
import { reviewer } from "../harness/people";
import { call, delegate } from "../harness/plan-model";
import { createDatabase } from "../harness/postgres";
import { postgresUrl, scratchFolder } from "../harness/scratch";
import { until } from "../harness/until";
import { startCluster } from "./cluster";

describe.skipIf(!postgresUrl())("a worker", () => {
  let cluster;
  let ledger;
  let first;

  beforeEach(async () => {
    cluster = await startCluster(await createDatabase(postgresUrl()), scratchFolder());
    ledger = cluster.ledger;
    ledger.raise("it");
    first = cluster.spawn("worker");
    await first.ready;
  });
  afterEach(() => cluster.close());

  const effectsOn = (id, tool = "pay") => ledger.read(tool).filter((effect) => effect.threadId === id);
  const held = (count) => until(`${count} are held`, () => ledger.read("held").length >= count);
  const holdModel = call("say", { text: "hold it" });

  async function approved(...turns) {
    const id = await run(...turns);
    await decide((await pendingOf(id))[0]);
    return id;
  }

  test("that is killed leaves a running call unknown, and another worker takes up the rest", async () => {
    const inTool = await approved(call("pay", { amount: 1, hold: "it" }));
    const inModel = await approved(call("pay", { amount: 1 }), holdModel);
    const inSubagent = await approved(delegate("general-purpose", call("pay", { amount: 1 }), holdModel));
    await held(3);
    await first.kill();
    ledger.lower("it");
    cluster.spawn("worker");

    expect(await Promise.all([inTool, inModel, inSubagent].map(settled))).toEqual([
      "waiting",
      "idle",
      "idle",
    ]);
    const [lost] = await actionsOf(inTool);
    expect(lost).toMatchObject({ status: "unknown", outcome: expect.stringContaining("worker was lost") });
    expect(await actionsOf(inSubagent)).toMatchObject([
      { tool: "task", status: "succeeded" },
      { status: "succeeded" },
    ]);
    await resolveAction(reviewer, { actionId: lost.id, outcome: "succeeded" });
    expect(await settled(inTool)).toBe("idle");
    expect([inTool, inModel, inSubagent].map((id) => effectsOn(id).length)).toEqual([1, 1, 1]);
  });

  test("that was frozen can neither write nor start a tool when it wakes", async () => {
    const inModel = await begin(holdModel, call("note", { amount: 1 }));
    const atTheLastMoment = await run(call("pay", { amount: 1, freeze: "now" }));
    await held(1);
    ledger.raise("now");
    await decide((await pendingOf(atTheLastMoment))[0]);
    await until("it freezes", () => ledger.read("frozen").length);
    ledger.lower("it");
    const second = cluster.spawn("worker");

    expect([await settled(inModel), await settled(atTheLastMoment)]).toEqual(["idle", "waiting"]);
    await resolveAction(reviewer, { actionId: (await actionsOf(atTheLastMoment))[0].id, outcome: "retry" });
    expect(await settled(atTheLastMoment)).toBe("idle");
    const before = [await stepsOf(inModel), await stepsOf(atTheLastMoment)];

    first.signal("SIGCONT");
    await until("its model answers", () => ledger.read("released").some(({ pid }) => pid === first.pid));
    expect(await first.kill("SIGTERM")).toBe(0);
    expect([await stepsOf(inModel), await stepsOf(atTheLastMoment)]).toEqual(before);
    expect([...effectsOn(inModel, "note"), ...effectsOn(atTheLastMoment)].map(({ pid }) => pid)).toEqual([
      second.pid,
      second.pid,
    ]);
  });

  test("that gets SIGTERM lets its running tools finish, and hands their threads on", async () => {
    ledger.raise("model");
    const inTool = await approved(delegate("general-purpose", call("pay", { amount: 1, hold: "it" })));
    const inUngatedTool = await begin(call("note", { amount: 1, hold: "it" }));
    const inModel = await begin(call("say", { text: "hold model" }));
    await held(3);
    first.signal("SIGTERM");
    await until("it says that it waits", () => first.stdout.includes("Waiting for running tools"));
    ledger.lower("it");
    expect(await first.exited).toBe(0);
    expect(await workerAlive()).toBe(false);

    ledger.lower("model");
    cluster.spawn("worker");
    expect(await Promise.all([inTool, inUngatedTool, inModel].map(settled))).toEqual([
      "idle",
      "idle",
      "idle",
    ]);
    expect(await resultsOf(inTool)).toEqual(["Done", "pay 1"]);
    expect([effectsOn(inTool).length, effectsOn(inUngatedTool, "note").length]).toEqual([1, 1]);
  });
});
