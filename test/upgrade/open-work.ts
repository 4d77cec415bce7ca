// The agent that format-1-open.backup was made with. A change to its tools would cancel the stored actions.
import { interrupt } from "@langchain/langgraph";
import { tool } from "langchain";
import { z } from "zod";
import { PlanModel } from "../harness/plan-model";

const schema = z.object({ amount: z.number(), bank: z.string().optional() });

/** While `faulty`, the bank "slow" never answers and the bank "far" times out. */
export function openWorkAgent(effects, { faulty = false } = {}) {
  function act(args) {
    effects.push(args.amount);
    if (faulty && args.bank === "slow") return new Promise(() => {});
    if (faulty && args.bank === "far") throw new DOMException("No answer", "TimeoutError");
    return `paid ${args.amount}`;
  }
  const named = (name, func, shape = schema) => tool(func, { name, description: name, schema: shape });
  function confirm(args) {
    const { decisions } = interrupt({
      actionRequests: [{ name: "refund", args }],
      reviewConfigs: [{ actionName: "refund", allowedDecisions: ["approve", "reject"] }],
    });
    return decisions[0].type === "approve" ? act(args) : "declined";
  }
  const description = ({ args }) => `Pay ${args.amount}`;
  return {
    model: new PlanModel((messages) => {
      if (faulty && messages.at(-1).text === "Fail") throw new Error("The model is down");
    }),
    tools: [
      ...["pay", "wire", "rush", "order"].map((name) => named(name, act)),
      named("cents", act, z.object({ amount: z.number().transform((amount) => amount * 100) })),
      named("confirm", confirm),
      named("look", () => "looked", z.object({})),
    ],
    interruptOn: {
      pay: { description },
      wire: { description, approvals: 2, selfApproval: false },
      rush: { expiresIn: "20s" },
      cents: true,
      order: { when: ({ args }) => args.amount > 1000, approvals: 2 },
    },
    subagents: [{ name: "clerk", description: "clerk", interruptOn: { order: { description } } }],
    caps: { modelCalls: 4 },
  };
}
