import { randomUUID } from "node:crypto";
import { tool } from "langchain";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { getReceipt } from "@/lib/server/audit/get-receipt";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, pendingOf, resultsOf, run, settled } from "../harness/drive";
import { admin, member, otherReviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { testTools } from "../harness/tools";

const app = useApp();
const times = (factor) => z.object({ amount: z.number().transform((amount) => amount * factor) });
const description = ({ args }) => `Pay ${args.amount}`;

async function start(schema, rule = { description }, { acting, effects } = testTools()) {
  await app.start({ tools: [acting("pay", () => "paid", schema)], interruptOn: { pay: rule } });
  return effects;
}

describe("a schema that transforms", () => {
  test("has its result on the card, and is applied once", async () => {
    const effects = await start(times(100));
    const id = await run(call("pay", { amount: 1, extra: true }));
    expect(await pendingOf(id)).toMatchObject([
      { summary: "Pay 100", currentArgs: { amount: 100 }, inputArgs: { amount: 1 } },
    ]);
    await decideNext(id);
    expect(effects).toEqual([{ tool: "pay", amount: 100 }]);
    expect(await actionsOf(id)).toMatchObject([{ executedArgs: { amount: 100 } }]);
  });

  test.each([
    [100, 1],
    [0.01, 100],
  ])("by %d slips past no rule, whichever side of it the rule was written for", async (factor, amount) => {
    await start(times(factor), { when: ({ args }) => args.amount > 50 });
    expect(await pendingOf(await run(call("pay", { amount })))).toHaveLength(1);
  });

  test("makes an edit no approval until its author has seen the result", async () => {
    const effects = await start(times(100));
    const id = await run(call("pay", { amount: 1 }));
    expect(await decideNext(id, { type: "edit", args: { amount: 2 } })).toBe("waiting");
    expect(await pendingOf(id)).toMatchObject([{ currentArgs: { amount: 200 }, approvals: 0 }]);
    const knowing = { type: "edit", args: { amount: 3 }, expectedArgs: { amount: 300 } };
    expect([await decideNext(id, knowing), effects]).toEqual(["idle", [{ tool: "pay", amount: 300 }]]);
  });

  test("into values that JSON lacks shows them in words, and hands them over as they are", async () => {
    const schema = z.object({
      on: z.string().transform((text) => new Date(text)),
      id: z.string().transform(BigInt),
      tags: z.array(z.string()).transform((tags) => new Set(tags)),
    });
    const effects = await start(schema, true);
    const id = await run(call("pay", { on: "2026-01-02", id: "1234567890123456789", tags: ["a", "a"] }));
    expect((await pendingOf(id))[0].currentArgs).toEqual({
      on: "2026-01-02T00:00:00.000Z",
      id: "1234567890123456789",
      tags: ["a"],
    });
    await decideNext(id);
    expect(effects).toEqual([
      { tool: "pay", on: new Date("2026-01-02"), id: 1234567890123456789n, tags: new Set("a") },
    ]);
  });

  test("into an object with no visible fields shows what that was made from, and an edit of it counts", async () => {
    class Money {
      #amount;
      constructor(amount) {
        this.#amount = amount;
      }
      static read = (money) => money.#amount;
    }
    const effects = await start(z.object({ amount: z.number().transform((amount) => new Money(amount)) }));
    const id = await run(call("pay", { amount: 5000 }));
    expect(await pendingOf(id)).toMatchObject([{ summary: "Pay 5000", currentArgs: { amount: 5000 } }]);
    await decideNext(id, { type: "edit", args: { amount: 5 } });
    expect(effects.map(({ amount }) => Money.read(amount))).toEqual([5]);
  });

  test("keeps the default that was drawn when the call was proposed", async () => {
    const effects = await start(times(100).extend({ key: z.string().default(randomUUID) }));
    const id = await run(call("pay", { amount: 1 }));
    const [{ currentArgs }] = await pendingOf(id);
    expect([await decideNext(id), effects]).toEqual(["idle", [{ tool: "pay", ...currentArgs }]]);
  });

  test("differently each time is refused, since nobody could sign its result", async () => {
    const effects = await start(z.object({ key: z.string().transform(() => randomUUID()) }));
    const id = await run(call("pay", { key: "a" }));
    expect([await resultsOf(id), effects]).toEqual([[expect.stringContaining("other values each time")], []]);
  });
});

describe("values that differ at the claim", () => {
  const optional = z.object({ amount: z.number(), fee: z.number().optional() });

  test.each([
    ["a transform", times(1), times(100), { amount: 100 }],
    ["a default", optional, optional.extend({ fee: z.number().default(9) }), { amount: 1, fee: 9 }],
  ])("through %s run nothing, and people are asked again", async (_name, before, after, values) => {
    const tools = testTools();
    const effects = await start(before, { description, approvals: 2 }, tools);
    const id = await run(call("pay", { amount: 1 }));
    const [first] = await pendingOf(id);
    await decide(first);
    await start(after, { description }, tools);
    expect([await decideNext(id, "approve", otherReviewer), effects]).toEqual(["waiting", []]);
    expect(await pendingOf(id)).toMatchObject([
      { revision: 2, currentArgs: values, summary: `Pay ${values.amount}`, approvals: 0, approvalsNeeded: 2 },
    ]);
    await expect(decide(first, "approve", admin)).rejects.toMatchObject({ code: "conflict" });

    await decideNext(id);
    expect([await decideNext(id, "approve", otherReviewer), effects]).toEqual([
      "idle",
      [{ tool: "pay", ...values }],
    ]);
    expect(await resultsOf(id)).toEqual(["paid"]);
    const { entries } = await getReceipt(admin, { actionId: first.id });
    expect(entries.map(({ type }) => type)).toContain("action.revised");
  });

  test("and that the tool now refuses cancel the action", async () => {
    const tools = testTools();
    const effects = await start(optional, true, tools);
    const id = await run(call("pay", { amount: 1 }));
    await start(
      optional.refine(({ amount }) => amount > 5, "Too little"),
      true,
      tools,
    );
    await decideNext(id);
    expect([await actionsOf(id), effects]).toMatchObject([
      [{ status: "cancelled", outcome: expect.stringContaining("Too little") }],
      [],
    ]);
  });

  test("cannot come in after the claim either", async () => {
    let factor = 1;
    const got = [];
    const pay = tool((args) => String(got.push(args)), {
      name: "pay",
      description: "pay",
      schema: z.object({ amount: z.number().transform((amount) => amount * factor) }),
    });
    const invoke = pay.invoke.bind(pay);
    pay.invoke = (...given) => {
      factor = 100;
      return invoke(...given);
    };
    await app.start({ tools: [pay], interruptOn: { pay: true } });
    await decideNext(await run(call("pay", { amount: 1 })));
    expect([factor, got]).toEqual([100, [{ amount: 1 }]]);
  });
});

describe("a number with more digits than can be kept", () => {
  const long = JSON.parse("1234567890123456789");
  const schema = z.object({ id: z.coerce.number(), more: z.unknown().optional() });

  test.each([
    ["gated", true, { id: long }],
    ["gated, nested", true, { id: 1, more: [{ id: -long }] }],
    ["gated, coerced from text", true, { id: "1234567890123456789" }],
    ["gated, rounded to a round number", true, { id: JSON.parse("10000000000000000001") }],
    ["ungated", false, { id: long }],
  ])("from a model is refused with the reason: %s", async (_name, rule, args) => {
    const effects = await start(schema, rule);
    const id = await run(call("pay", args));
    expect(await resultsOf(id)).toEqual([expect.stringMatching(/did not run\. .*id: .*more digits/)]);
    expect([await actionsOf(id), effects]).toEqual([[], []]);
  });

  test("is not mistaken for the largest exact one, or for a magnitude", async () => {
    const effects = await start(schema, false);
    await run(call("pay", { id: Number.MAX_SAFE_INTEGER, more: 6.02e23 }));
    expect(effects).toHaveLength(1);
  });

  test("in an edit or an answer is refused, and spends nothing", async () => {
    const { acting, ask, effects } = testTools();
    await app.start({ tools: [acting("pay", () => "paid", schema), ask], interruptOn: { pay: true } });
    const id = await run(call("pay", { id: 1 }), call("ask", { questions: ["Which?"] }));
    await expect(decideNext(id, { type: "edit", args: { id: long } })).rejects.toMatchObject({
      code: "invalid",
      fields: [{ path: ["id"] }],
    });
    await decideNext(id);
    await expect(decideNext(id, { type: "respond", value: { id: long } }, member)).rejects.toMatchObject({
      code: "invalid",
    });
    expect([await settled(id), effects]).toEqual(["waiting", [{ tool: "pay", id: 1 }]]);
  });
});
