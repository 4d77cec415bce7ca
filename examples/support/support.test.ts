import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { beforeEach, describe, expect, test, vi } from "vitest";
import { demo } from "./demo";
import { issueRefund, lookupOrder } from "./tools";

beforeEach(() => {
  const folder = mkdtempSync(join(tmpdir(), "countersign-support-"));
  vi.stubEnv("COUNTERSIGN_DATA_DIR", folder);
  return () => {
    vi.unstubAllEnvs();
    rmSync(folder, { recursive: true });
  };
});

const refund = (actionId, amount, orderId = "1042") =>
  issueRefund.invoke({ orderId, amount, reason: "Broken" }, { configurable: { actionId } });
const lookup = async (orderId = "1042") => JSON.parse(await lookupOrder.invoke({ orderId }));

describe("the ledger", () => {
  test("a refund shows in the next look-up and is paid once for each action", async () => {
    await refund("a", 79.99);
    await refund("a", 79.99);
    expect(await lookup()).toMatchObject({ total: 180, refunded: 79.99, refundable: 100.01 });
    expect(await lookup("1043")).toMatchObject({ refunded: 0 });
  });

  test("refunds that race never exceed the order's total", async () => {
    const results = await Promise.allSettled(["a", "b", "c", "d"].map((id) => refund(id, 70)));
    expect(results.filter(({ status }) => status === "fulfilled")).toHaveLength(2);
    await expect(refund("e", 41)).rejects.toThrow("Only $40 of order 1042 is left to refund.");
    expect(await lookup()).toMatchObject({ refundable: 40 });
  });
});

describe("the demo script", () => {
  async function after(message, orderId, ...results) {
    const calls = [["lookup_order", await lookupOrder.invoke({ orderId })], ...results];
    return demo({
      message,
      reply: "",
      earlier: [],
      calls: calls.map(([name, result]) => ({ name, result })),
    });
  }

  test.each([
    ["1042", "Yes, both", 180],
    ["1042", "No, just one", 90],
    ["1042", "Not both", 90],
    ["1044", "3 of them", 37.5],
  ])("order %s with the answer %j gives a refund of %d", async (orderId, answer, amount) => {
    const message = `Order ${orderId} arrived broken, please refund it.`;
    expect((await after(message, orderId)).toolCalls[0].name).toBe("ask_user");
    const { toolCalls } = await after(message, orderId, ["ask_user", answer]);
    expect(toolCalls).toEqual([
      { name: "issue_refund", args: { orderId, amount, reason: "Arrived broken" } },
    ]);
  });

  test("it reports what the reviewer did, not what it proposed", async () => {
    const said = async (result) => (await after("Refund order 1043", "1043", ["issue_refund", result])).text;
    const notice = "A reviewer edited this call before it ran. It ran with these arguments: {}\n\n";
    expect(await said(notice + (await refund("a", 20, "1043")))).toContain(
      "I have refunded $20 on order 1043",
    );
    expect(await said("A reviewer rejected this call. It did not run. Reason: Too old")).toBe(
      "The refund was not issued. A reviewer rejected it: Too old",
    );
    expect(await said("42")).toBe("The refund was not issued. The reviewer answered: 42");
  });
});
