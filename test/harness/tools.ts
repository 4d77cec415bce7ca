import { interrupt } from "@langchain/langgraph";
import { tool } from "langchain";
import { z } from "zod";

export const paySchema = z.object({ amount: z.number().positive(), to: z.string().default("shop") });

/** Fresh tools, and a list of their effects that the code under test never sees. */
export function testTools() {
  const effects = [];
  /** A tool that records its arguments, and then does `after`. */
  const acting = (name, after = () => `${name} done`, schema = z.looseObject({})) =>
    tool(
      async (args, config) => {
        effects.push({ tool: name, ...args });
        return after(args, config);
      },
      { name, description: name, schema },
    );
  return {
    effects,
    acting,
    pay: acting("pay", ({ amount }) => `paid ${amount}`, paySchema),
    look: tool(async () => "looked", { name: "look", description: "look", schema: z.object({}) }),
    ask: tool(async ({ questions }) => JSON.stringify(questions.map((question) => interrupt(question))), {
      name: "ask",
      description: "ask",
      schema: z.object({ questions: z.array(z.unknown()) }),
    }),
  };
}

export const paid = (amount, to = "shop") => ({ tool: "pay", amount, to });
