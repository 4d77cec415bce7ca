import { setTimeout as sleep } from "node:timers/promises";
import { tool } from "langchain";
import { z } from "zod";
import { PlanModel } from "../test/harness/plan-model";
import { gatedPay } from "./peer/tools.mjs";

const pay = tool(() => "paid", { name: "pay", schema: z.object({ amount: z.number() }) });
const look = tool(() => "looked", { name: "look", schema: z.object({}) });

export default {
  agents: {
    load: { model: new PlanModel(() => sleep(1_000)), tools: [pay], interruptOn: { pay: true } },
    exchange: gatedPay,
    long: { model: new PlanModel(), tools: [look] },
  },
};
