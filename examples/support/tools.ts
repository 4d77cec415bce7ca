import { randomUUID } from "node:crypto";
import { interrupt } from "@langchain/langgraph";
import { tool } from "langchain";
import { z } from "zod";
import { balanceOf, recordRefund } from "./ledger";
import { findOrder } from "./orders";

const orderId = z.string().min(1).describe("The order's number, such as 1042");

export const lookupOrder = tool(
  async (args) => {
    const order = findOrder(args.orderId);
    return JSON.stringify({ ...order, ...(await balanceOf(order)) });
  },
  {
    name: "lookup_order",
    description: "Look up an order: its items, its total, its refunds and what is left to refund.",
    schema: z.object({ orderId }),
  },
);

export const askUser = tool(
  ({ question }) => {
    const answer = interrupt(question);
    return typeof answer === "string" ? answer : JSON.stringify(answer);
  },
  {
    name: "ask_user",
    description: "Ask the customer one question and wait for the answer.",
    schema: z.object({ question: z.string().min(1) }),
  },
);

export const issueRefund = tool(
  async ({ orderId, amount, reason }, config) => {
    // The action's id is the idempotency key: if a person has the call run again, it still pays once.
    const id: string = config.configurable?.actionId ?? randomUUID();
    return JSON.stringify(await recordRefund(findOrder(orderId), { id, amount, reason }));
  },
  {
    name: "issue_refund",
    description: "Refund all or part of an order to the customer's card.",
    schema: z.object({
      orderId,
      amount: z.number().positive().multipleOf(0.01).describe("In dollars"),
      reason: z.string().min(1).describe("Shown on the customer's receipt"),
    }),
  },
);
