import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { oneLine } from "@/lib/domain/text";

/**
 * A message, a block or a tool that the model is not given. History keeps it. The reply that was got without
 * it carries this record, so later requests, and forks from after that reply, leave it out too.
 */
export type SetAside = {
  key: string;
  /** For the person, and for the model in its place. */
  note: string;
  /** The provider's reason, which may quote the input and so is only for the person. */
  said?: string;
  /** Otherwise another model is offered it afresh. */
  forAnyModel?: true;
};

/** A message from a person or a tool, or with `index` one of its blocks. */
export type Part = { message: BaseMessage; index?: number };

const keyOf = ({ message, index }: Part): string => `${message.id}/${index ?? ""}`;

export const isInput = (message: BaseMessage): boolean => message.type === "human" || message.type === "tool";

/** What has come since the model last answered. */
export function newInput(messages: BaseMessage[]): BaseMessage[] {
  return messages.slice(messages.findLastIndex(({ type }) => type === "ai") + 1).filter(isInput);
}

/** The file that a result was read from, if its call names one. */
export function pathBehind(message: BaseMessage, messages: BaseMessage[]): string | undefined {
  if (!ToolMessage.isInstance(message)) return;
  const calls = messages.flatMap((one) => (AIMessage.isInstance(one) ? (one.tool_calls ?? []) : []));
  const path = calls.findLast(({ id }) => id === message.tool_call_id)?.args.file_path;
  return typeof path === "string" ? path : undefined;
}

export function setAside(part: Part, messages: BaseMessage[], why: string): SetAside {
  const { message, index } = part;
  const whole = message.type === "tool" ? `the result of ${message.name ?? "a tool"}` : "a user's message";
  const path = message.name === "read_file" ? pathBehind(message, messages) : undefined;
  const what = path ?? (index === undefined ? whole : `a file in ${whole}`);
  return { key: keyOf(part), note: `Set aside ${oneLine(what, 300)}: ${why}.` };
}

export function withContent(message: BaseMessage, content: string | ContentBlock[]): BaseMessage {
  const { id, name, additional_kwargs } = message;
  if (!ToolMessage.isInstance(message)) return new HumanMessage({ id, name, additional_kwargs, content });
  return new ToolMessage({ id, name, content, tool_call_id: message.tool_call_id, status: message.status });
}

/** Puts each note in the place of what it is about. */
export function without(messages: BaseMessage[], aside: SetAside[]): BaseMessage[] {
  if (aside.length === 0) return messages;
  const notes = new Map(aside.map(({ key, note }) => [key, `[${note}]`]));
  return messages.map((message) => {
    const whole = notes.get(keyOf({ message }));
    if (whole) return withContent(message, whole);
    if (!isInput(message) || typeof message.content === "string") return message;
    const content = message.content.map((block, index) => {
      const text = notes.get(keyOf({ message, index }));
      return text ? { type: "text", text } : block;
    });
    return withContent(message, content);
  });
}
