import { expect, test } from "vitest";
import { likeness } from "./likeness";

const email = { to: "kim@example.com", subject: "Your refund", body: "We have refunded $80 to your card." };

test.each([
  [
    "the same order",
    { order_id: "1042", amount: 180, reason: "broken" },
    { order_id: "1042", amount: 90, reason: "half" },
  ],
  ["a corrected payee", { to: "Acme Ltd", amount: 800 }, { to: "Acme Inc", amount: 80 }],
  ["a reworded email", email, { ...email, body: "Sorry! We have refunded $40." }],
  ["a narrowed query", { query: "DELETE FROM logs" }, { query: "DELETE FROM logs WHERE old" }],
  ["no arguments", {}, {}],
])("%s is another try", (_, a, b) => expect(likeness(a, b)).toBeGreaterThan(0));

test.each([
  [
    "another order",
    { order_id: "1042", amount: 80, reason: "broken" },
    { order_id: "1043", amount: 80, reason: "broken" },
  ],
  ["another invoice", { invoiceNumber: 7, amount: 80 }, { invoiceNumber: 8, amount: 80 }],
  ["another file", { file_path: "/a.md", content: "x" }, { file_path: "/b.md", content: "x" }],
  ["another payee", { to: "Acme", amount: 80, memo: "rent" }, { to: "Birch", amount: 80, memo: "rent" }],
  ["another recipient", email, { ...email, to: "lee@example.com" }],
  ["another query", { query: "DELETE FROM logs" }, { query: "UPDATE users SET name = 'x'" }],
])("%s is not", (_, a, b) => expect(likeness(a, b)).toBe(0));
