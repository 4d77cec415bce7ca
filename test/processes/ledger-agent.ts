import { setTimeout as pause } from "node:timers/promises";
import { tool } from "langchain";
import { z } from "zod";
import { PlanModel } from "../harness/plan-model";

/** An agent whose effects go to the ledger. A tool with `hold`, or a model told "hold", waits while that flag is up. */
export function ledgerAgent(ledger) {
  async function holdWhile(flag) {
    if (!flag || !ledger.isRaised(flag)) return;
    ledger.write({ event: "held", flag });
    while (ledger.isRaised(flag)) await pause(10);
    ledger.write({ event: "released", flag });
  }

  // A tool's schema is checked once more between the gate and the tool, which is the last moment to freeze in.
  function freezeIfTold({ freeze }) {
    if (!freeze || !ledger.isRaised(freeze)) return true;
    ledger.lower(freeze);
    ledger.write({ event: "frozen" });
    return process.kill(process.pid, "SIGSTOP");
  }

  const schema = z
    .object({
      amount: z.number(),
      hold: z.string().optional(),
      freeze: z.string().optional(),
      takesMs: z.number().optional(),
    })
    .refine(freezeIfTold);

  const acting = (name) =>
    tool(
      async (args, { configurable, context }) => {
        if (args.takesMs) await pause(args.takesMs / 2);
        ledger.write({ event: name, args, actionId: configurable.actionId, threadId: context.threadId });
        if (args.takesMs) await pause(args.takesMs / 2);
        await holdWhile(args.hold);
        return `${name} ${args.amount}`;
      },
      { name, description: name, schema },
    );

  const say = tool(({ text }) => text, {
    name: "say",
    description: "say",
    schema: z.object({ text: z.string() }),
  });

  return {
    model: new PlanModel((messages) => holdWhile(/^hold (\w+)$/.exec(messages.at(-1).text)?.[1])),
    tools: [acting("pay"), acting("note"), say],
    interruptOn: { pay: true, task: { when: () => false } },
  };
}
