import { describe, expect, test } from "vitest";
import { verifyAudit } from "@/lib/server/audit/verify-audit";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, pendingOf, resultsOf, run, settled, stepsOf } from "../harness/drive";
import { admin, auditor, member, otherMember, otherReviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { paid, testTools } from "../harness/tools";

const app = useApp({ embedded: true });

async function start(rule = true) {
  const { pay, look, acting, effects } = testTools();
  await app.start({ tools: [pay, look, acting("wipe")], interruptOn: { pay: rule, wipe: true } });
  return effects;
}

describe("one call", () => {
  test("waits with its defaults filled and unknown keys dropped, and runs as shown once approved", async () => {
    const effects = await start();
    const id = await run(call("look"), call("pay", { amount: 5, secret: "x" }));
    expect(await settled(id)).toBe("waiting");
    expect(await pendingOf(id)).toMatchObject([
      { tool: "pay", summary: "Pay: amount 5, to shop", executedArgs: null },
    ]);
    expect((await pendingOf(id))[0].currentArgs).toEqual({ amount: 5, to: "shop" });
    expect(effects).toEqual([]);

    expect(await decideNext(id)).toBe("idle");
    expect(effects).toEqual([paid(5)]);
    expect(await actionsOf(id)).toMatchObject([
      { status: "succeeded", outcome: "paid 5", executedArgs: { amount: 5 } },
    ]);
    expect((await stepsOf(id)).map((step) => step.kind)).toEqual([
      "user",
      "model",
      "tool",
      "model",
      "tool",
      "model",
    ]);
    expect(await verifyAudit(admin)).toMatchObject({ ok: true });
  });

  test("with invalid arguments goes back to the model, not to a person", async () => {
    const effects = await start();
    const id = await run(call("pay", { amount: "five" }));
    expect(await resultsOf(id)).toEqual([expect.stringMatching(/^Error: .* did not run\. amount: /)]);
    expect([await actionsOf(id), effects]).toEqual([[], []]);
  });

  test("that is rejected does not run, and the model hears why", async () => {
    const effects = await start();
    const id = await run(call("pay", { amount: 5 }));
    await decideNext(id, { type: "reject", message: "Too much" });
    expect(await resultsOf(id)).toEqual(["A reviewer rejected this call. It did not run. Reason: Too much"]);
    expect(effects).toEqual([]);
  });

  test("that is responded to does not run, and the model reads the response", async () => {
    const effects = await start();
    const id = await run(call("pay", { amount: 5 }));
    await decideNext(id, { type: "respond", message: "Paid by hand" });
    expect([await resultsOf(id), effects]).toEqual([["Paid by hand"], []]);
  });

  test("takes only the decisions that its rule allows", async () => {
    await start({ allowedDecisions: ["approve", "reject"] });
    const [action] = await pendingOf(await run(call("pay", { amount: 5 })));
    await expect(decide(action, { type: "edit", args: { amount: 1 } })).rejects.toMatchObject({
      code: "invalid",
    });
    expect(action.offered).toEqual(["approve", "reject"]);
  });

  test("is decided by no member and no auditor", async () => {
    const effects = await start();
    const [action] = await pendingOf(await run(call("pay", { amount: 5 })));
    await expect(decide(action, "approve", member)).rejects.toMatchObject({ code: "forbidden" });
    await expect(decide(action, "approve", auditor)).rejects.toMatchObject({ code: "forbidden" });
    await expect(decide(action, "approve", otherMember)).rejects.toMatchObject({ code: "not_found" });
    expect(effects).toEqual([]);
  });
});

describe("a repeated decision", () => {
  test("is a conflict that names who decided, and never approves the next call", async () => {
    const effects = await start();
    const id = await run(call("pay", { amount: 1 }), call("pay", { amount: 2 }));
    const [first] = await pendingOf(id);
    await decideNext(id);
    await expect(decide(first, "approve", otherReviewer)).rejects.toMatchObject({
      code: "conflict",
      message: "reviewer already approved this.",
    });
    expect(await settled(id)).toBe("waiting");
    expect(effects).toEqual([paid(1)]);
  });

  test("that rejects what was approved runs nothing again", async () => {
    const effects = await start();
    const id = await run(call("pay", { amount: 1 }));
    const [action] = await pendingOf(id);
    await decideNext(id);
    await expect(decide(action, "reject")).rejects.toMatchObject({ code: "conflict" });
    expect(effects).toEqual([paid(1)]);
  });

  test("cannot reach a later call that has the same tool call id", async () => {
    const effects = await start();
    const same = { id: "call_1", ...call("pay", { amount: 1 }) };
    const id = await run(same, same);
    expect(await decideNext(id)).toBe("waiting");
    expect(effects).toEqual([paid(1)]);
  });
});

describe("an edit", () => {
  test("replaces the arguments whole; history keeps the proposal and the model is told", async () => {
    const effects = await start();
    const id = await run(call("pay", { amount: 180, to: "customer" }));
    await decideNext(id, { type: "edit", args: { amount: 90 } });
    expect(effects).toEqual([paid(90)]);
    expect(await actionsOf(id)).toMatchObject([
      { revision: 2, proposedArgs: { amount: 180 }, executedArgs: { amount: 90 } },
    ]);
    const [proposal, result] = app.requests.at(-1).slice(-2);
    expect(proposal.tool_calls[0].args).toEqual({ amount: 180, to: "customer" });
    expect(result.text).toBe(
      'A reviewer edited this call before it ran. It ran with these arguments: {"amount":90,"to":"shop"}\n\npaid 90',
    );
  });

  test.each([
    ["invalid arguments", { type: "edit", args: { amount: -1 } }],
    ["another tool's name", { type: "edit", name: "wipe", args: { amount: 1 } }],
    ["the stock form with another tool's name", { type: "edit", editedAction: { name: "wipe", args: {} } }],
    ["arguments on an approval", { type: "approve", args: { amount: 1 } }],
    ["a list of decisions", { decisions: [{ type: "approve" }, { type: "approve" }] }],
  ])("with %s is refused and spends nothing", async (_name, decision) => {
    const effects = await start();
    const id = await run(call("pay", { amount: 5 }));
    await expect(decideNext(id, decision)).rejects.toMatchObject({ code: "invalid" });
    expect(effects).toEqual([]);
    expect(await decideNext(id)).toBe("idle");
    expect(effects).toEqual([paid(5)]);
  });
});

test("calls of one turn are decided one at a time, in any order, by different people", async () => {
  const effects = await start();
  const id = await run([
    call("pay", { amount: 1 }),
    call("look"),
    call("pay", { amount: 2 }),
    call("pay", { amount: 3 }),
  ]);
  const pending = await pendingOf(id);
  const byAmount = (amount) => pending.find((action) => action.currentArgs.amount === amount);
  expect(new Set(pending.map((action) => action.batchId)).size).toBe(1);

  await decide(byAmount(3), "approve", otherReviewer);
  expect([await settled(id), effects]).toEqual(["waiting", [paid(3)]]);
  await decide(byAmount(1), "reject");
  expect([await settled(id), effects]).toEqual(["waiting", [paid(3)]]);
  await decide(byAmount(2), { type: "edit", args: { amount: 20 } }, admin);
  expect([await settled(id), effects]).toEqual(["idle", [paid(3), paid(20)]]);
  expect(app.requests).toHaveLength(2);
});
