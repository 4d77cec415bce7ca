import { tool } from "langchain";
import { z } from "zod";

/** Its result is the moment that it started. */
const pay = tool(() => String(performance.timeOrigin + performance.now()), {
  name: "pay",
  description: "Pay an amount.",
  schema: z.object({ amount: z.number() }),
});

/** The options that both sides give their agent. */
export const gatedPay = { tools: [pay], interruptOn: { pay: true } };
