import type { BaseMessage } from "@langchain/core/messages";
import type { ModelRequest } from "langchain";
import { causesOf } from "@/lib/domain/errors";
import { oneLine } from "@/lib/domain/text";
import { redact } from "@/lib/infra/redact";
import { contractOf } from "../../schema/tool-contract";
import { failureKind, isRefusal } from "../model-failure";
import { isInput, newInput, type Part, type SetAside, setAside } from "./set-aside";

type Tool = ModelRequest["tools"][number];
export type Input = Pick<ModelRequest, "messages" | "tools">;

/** With its schema, so that a tool that its server has mended is offered again. */
const toolKey = (tool: Tool): string => `tool ${tool.name} ${contractOf(tool).schemaHash}`;

export function toolsWithout(tools: Tool[], aside: SetAside[]): Tool[] {
  const keys = aside.map(({ key }) => key).filter((key) => key.startsWith("tool "));
  return keys.length === 0 ? tools : tools.filter((tool) => !keys.includes(toolKey(tool)));
}

/** Only an MCP server's tool: a fault in one of the config's own is for its author to mend. */
function refusedTool(said: string, tools: Tool[]): SetAside | undefined {
  const index = /\btools\.(\d+)\.(custom\.input_schema|input_schema|toolSpec\.inputSchema)/.exec(said)?.[1];
  const name = /Invalid schema for function '([^']+)'/.exec(said)?.[1];
  const tool = index ? tools[Number(index)] : tools.find((one) => name && one.name === name);
  if (!(tool as { metadata?: { mcpServer?: string } } | undefined)?.metadata?.mcpServer) return;
  return (
    tool && { key: toolKey(tool), note: `Left out the tool ${tool.name}: the model refused its schema.` }
  );
}

const MOST_TRIED_ALONE = 5;

const filesOf = (message: BaseMessage): Part[] =>
  typeof message.content === "string"
    ? []
    : message.content.flatMap(({ type }, index) => (type && type !== "text" ? [{ message, index }] : []));

const sizeOf = ({ content }: BaseMessage): number => JSON.stringify(content).length;

/**
 * What to try without, from the least to the most. A provider seldom says which block it minds. The person's
 * latest message is never among them, since a reply without it would be worth nothing.
 */
function guesses(messages: BaseMessage[], isTooLong: boolean): Part[][] {
  const latest = messages.findLast(({ type }) => type === "human");
  const mayGo = (message: BaseMessage): boolean => message !== latest && message.id !== undefined;
  const [all, fresh] = [messages.filter(isInput).filter(mayGo), newInput(messages).filter(mayGo)];
  const whole = (message: BaseMessage): Part => ({ message });
  if (isTooLong) {
    // Otherwise a summary is the cure.
    const size = (some: BaseMessage[]): number => some.reduce((sum, message) => sum + sizeOf(message), 0);
    const half = size(messages) / 2;
    const large = fresh.filter((message) => sizeOf(message) > half / fresh.length);
    return size(fresh) > Math.max(half, 20_000) ? [large.map(whole)] : [];
  }
  const widening = (newer: Part[], older: Part[]): Part[][] => [
    ...newer.slice(-MOST_TRIED_ALONE).map((part) => [part]),
    ...(newer.length > 1 ? [newer] : []),
    ...(older.length > newer.length ? [older] : []),
  ];
  return [
    ...widening(fresh.flatMap(filesOf), all.flatMap(filesOf)),
    ...widening(fresh.map(whole), all.map(whole)),
  ];
}

/**
 * Sends the input, and if the provider refuses it, sends it without one suspect after another. A refused
 * request costs nothing. If no try is accepted, the fault lies elsewhere: nothing is set aside, and the first
 * refusal stands.
 */
export async function sendAroundRefusals<T>(
  { messages, tools }: Input,
  send: (aside: SetAside[]) => Promise<T>,
): Promise<{ response: T; aside: SetAside[] }> {
  const leftOut: SetAside[] = [];
  let guess: SetAside[] = [];
  let search: { error: unknown; left: SetAside[][] } | undefined;
  for (;;) {
    const aside = [...leftOut, ...guess];
    try {
      return { response: await send(aside), aside };
    } catch (error) {
      const isTooLong = failureKind(error) === "too_long";
      if (!(isTooLong ? !search : isRefusal(error))) throw error;
      const words = causesOf(error).at(-1)?.message ?? "";
      const said = oneLine(redact(words), 300);
      const tool = refusedTool(words, toolsWithout(tools, leftOut));
      if (tool) {
        leftOut.push({ ...tool, said });
        continue;
      }
      const why = isTooLong ? "it is too long for the model" : "the model's provider refused it";
      const noted = (parts: Part[]): SetAside[] =>
        parts.map((part) => ({ ...setAside(part, messages, why), said }));
      search ??= { error, left: guesses(messages, isTooLong).map(noted) };
      const next = search.left.shift();
      if (!next) throw search.error;
      guess = next;
    }
  }
}
