import type { DemoCall, DemoExchange, DemoScript, DemoTurn } from "../../lib/agent/models/demo-script";
import type { ConverseBody, MockReply, MockRequest } from "./converse";

type Scripted = { systemPrompt?: unknown; demo?: DemoScript; subagents?: object[] };

const textOf = (blocks: { text?: string }[]): string => blocks.map(({ text }) => text ?? "").join("");

/** Reads a turn from the wire, so that a script sees only what Bedrock would. */
export function turnOf({ messages }: ConverseBody): DemoTurn {
  const exchanges: DemoExchange[] = [];
  const calls = new Map<string, DemoCall>();
  for (const { role, content } of messages) {
    const said = content.flatMap(({ text }) => text ?? []);
    if (role === "user") exchanges.push(...said.map((message) => ({ message, calls: [], reply: "" })));
    const exchange = exchanges.at(-1);
    if (exchange && role === "assistant") exchange.reply = said.join("") || exchange.reply;
    for (const { toolUse, toolResult } of content) {
      if (toolUse) {
        const call = { name: toolUse.name, args: toolUse.input as DemoCall["args"], result: "" };
        calls.set(toolUse.toolUseId, call);
        exchange?.calls.push(call);
      }
      const answered = toolResult && calls.get(toolResult.toolUseId);
      if (answered) answered.result = textOf(toolResult.content);
    }
  }
  const latest = exchanges.pop() ?? { message: "", calls: [], reply: "" };
  return { ...latest, earlier: exchanges };
}

export function playScript(script: DemoScript): (request: MockRequest) => MockReply {
  return ({ body }) => script(turnOf(body));
}

const withSubagents = (agents: Scripted[]): Scripted[] =>
  agents.flatMap((agent) => [agent, ...withSubagents(agent.subagents ?? [])]);

/** Plays the script of whichever agent or subagent of the config has its system prompt in the request. */
export function playConfig(config: {
  agents: Record<string, Scripted>;
}): (request: MockRequest) => MockReply {
  const agents = withSubagents(Object.values(config.agents));
  return ({ body }) => {
    const system = textOf(body.system ?? []);
    const agent = agents.find(
      ({ systemPrompt, demo }) => demo && typeof systemPrompt === "string" && system.includes(systemPrompt),
    );
    if (!agent?.demo) return { text: "No agent with a demo script has this system prompt." };
    return agent.demo(turnOf(body));
  };
}
