import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import { type JsonObject, jsonEqual } from "@/lib/domain/json";
import type { StateMessage, StateView } from "@/lib/domain/timeline";
import { toTodos } from "@/lib/domain/todos";
import { plainJson } from "./plain-json";
import { messagesOf, type State } from "./read-state";
import { changedFiles, listFiles } from "./state-files";

const MESSAGES_AT_A_TIME = 30;

function toStateMessage(message: BaseMessage, index: number): StateMessage {
  const calls = (message as AIMessage).tool_calls?.map((call) => call.name) ?? [];
  return { index, role: message.type, text: String(plainJson(message.text)), calls };
}

function otherKeys({ messages: _messages, files: _files, ...rest }: State): JsonObject {
  return plainJson(rest) as JsonObject;
}

function changedMessages(
  old: BaseMessage[],
  current: BaseMessage[],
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

export function toStateView(before: State, after: State, messagesBefore = Infinity): StateView {
  const messages = messagesOf(after);
  const end = Math.min(messages.length, messagesBefore);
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
      ...changedMessages(messagesOf(before), messages),
      files: changedFiles(before, after),
      before: onlyChanged(old),
      after: onlyChanged(current),
    },
  };
}
