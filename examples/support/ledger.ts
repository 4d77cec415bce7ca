import { appendFile, mkdir, readFile } from "node:fs/promises";
import { dirname } from "node:path";
import { dataPath } from "../data-folder";
import { dollars } from "../dollars";
import type { Order } from "./orders";

export type Refund = { id: string; orderId: string; amount: number; reason: string };

export type Balance = { total: number; refunded: number; refundable: number; refunds: Refund[] };

const ledgerFile = (): string => dataPath("examples", "refunds.jsonl");
const cents = (amount: number): number => Math.round(amount * 100);

async function readEntries(): Promise<Refund[]> {
  const text = await readFile(ledgerFile(), "utf8").catch((error) => {
    if (error.code === "ENOENT") return "";
    throw error;
  });
  // What follows the last line feed is a line still being written.
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** Replays the ledger. An entry counts if its id is new and it fits what was left at its place in the file. */
export async function balanceOf(order: Order): Promise<Balance> {
  const total = cents(order.unitPrice) * order.quantity;
  const refunds: Refund[] = [];
  let left = total;
  for (const entry of await readEntries()) {
    if (entry.orderId !== order.id || cents(entry.amount) > left) continue;
    if (refunds.some(({ id }) => id === entry.id)) continue;
    refunds.push(entry);
    left -= cents(entry.amount);
  }
  return { total: total / 100, refunded: (total - left) / 100, refundable: left / 100, refunds };
}

/**
 * Appends first and checks afterwards, so that the file's order settles a race between workers without a
 * lock. Recording the same id again changes nothing.
 */
export async function recordRefund(
  order: Order,
  entry: Omit<Refund, "orderId">,
): Promise<{ refund: Refund; refundable: number }> {
  await mkdir(dirname(ledgerFile()), { recursive: true });
  await appendFile(ledgerFile(), `${JSON.stringify({ ...entry, orderId: order.id })}\n`);
  const { refunds, refundable } = await balanceOf(order);
  const refund = refunds.find(({ id }) => id === entry.id);
  if (!refund) throw new Error(`Only ${dollars(refundable)} of order ${order.id} is left to refund.`);
  return { refund, refundable };
}
