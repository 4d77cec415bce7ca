import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import { type JsonObject, jsonEqual } from "@/lib/domain/json";
import type { Rewrite } from "@/lib/domain/step";
import type { StateMessage, StateView } from "@/lib/domain/timeline";
import { toTodos } from "@/lib/domain/todos";
import { plainJson } from "./plain-json";
import { messagesOf, type State } from "./read-state";
import { changedFiles, listFiles } from "./state-files";
import { stepIdOf } from "./step-bodies";

const MESSAGES_AT_A_TIME = 30;

type Options = { namespace: string; rewrites: Rewrite[]; messagesBefore: number | undefined };
type Describe = (message: BaseMessage, index: number) => StateMessage;

function describer(messages: BaseMessage[], { namespace, rewrites }: Options): Describe {
  // A subagent in fork mode starts with the messages of the agents around it.
  const parts = namespace.split("|");
  const namespaces = ["", ...parts.map((_, i) => parts.slice(0, i + 1).join("|"))];
  return (message, index) => {
    const calls = (message as AIMessage).tool_calls?.map((call) => call.name) ?? [];
    const isOf = ({ stepId }: Rewrite): boolean =>
      namespaces.some((one) => stepIdOf(one, message, messages.slice(0, index)) === stepId);
    const rewrittenBy = rewrites.find(isOf)?.by ?? null;
    return { index, role: message.type, text: String(plainJson(message.text)), calls, rewrittenBy };
  };
}

function otherKeys({ messages: _messages, files: _files, ...rest }: State): JsonObject {
  return plainJson(rest) as JsonObject;
}

function changedMessages(
  old: BaseMessage[],
  current: BaseMessage[],
  toStateMessage: Describe,
): Pick<StateView["changes"], "messages" | "removedMessages"> {
  const byId = new Map(old.map((message) => [message.id, message]));
  const isChanged = (message: BaseMessage): boolean => {
    const earlier = byId.get(message.id);
    return earlier !== message && (!earlier || earlier.text !== message.text);
  };
  const ids = new Set(current.map((message) => message.id));
  return {
    messages: current.flatMap((message, i) => (isChanged(message) ? [toStateMessage(message, i)] : [])),
    removedMessages: old.filter((message) => !ids.has(message.id)).length,
  };
}

export function toStateView(before: State, after: State, options: Options): StateView {
  const messages = messagesOf(after);
  const toStateMessage = describer(messages, options);
  const end = Math.min(messages.length, options.messagesBefore ?? Infinity);
  const start = Math.max(0, end - MESSAGES_AT_A_TIME);
  const [old, current] = [otherKeys(before), otherKeys(after)];
  const onlyChanged = (values: JsonObject): JsonObject =>
    Object.fromEntries(Object.entries(values).filter(([key]) => !jsonEqual(old[key], current[key])));
  const { todos, ...custom } = current;
  return {
    messageCount: messages.length,
    messages: messages.slice(start, end).map((message, i) => toStateMessage(message, start + i)),
    files: listFiles(after),
    todos: toTodos(todos),
    custom,
    changes: {
      ...changedMessages(messagesOf(before), messages, toStateMessage),
      files: changedFiles(before, after),
      before: onlyChanged(old),
      after: onlyChanged(current),
    },
  };
}
