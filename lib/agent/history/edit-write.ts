import { AIMessage, type BaseMessage, ToolMessage } from "@langchain/core/messages";
import type { PendingWrite } from "@langchain/langgraph-checkpoint";
import { database } from "@/lib/infra/database";
import type { Sql } from "@/lib/infra/sql";
import { HistorySaver, historyParts } from "./history-saver";
import { type Moment, messagesOf, readTuple } from "./read-state";
import { stepIdOf } from "./step-bodies";

function rewritten(message: BaseMessage, text: string): BaseMessage {
  const { id, name } = message;
  if (ToolMessage.isInstance(message)) {
    return new ToolMessage({
      id,
      name,
      content: text,
      tool_call_id: message.tool_call_id,
      status: "success",
    });
  }
  // Reasoning blocks stay, because providers need them beside the calls that they led to.
  const others = Array.isArray(message.content)
    ? message.content.filter((block) => block.type !== "text")
    : [];
  const { tool_calls, response_metadata } = message as AIMessage;
  const content = others.length > 0 ? [...others, { type: "text", text }] : text;
  return new AIMessage({ id, name, content, tool_calls, response_metadata });
}

/**
 * The parts that give a fork the write of a step with its message's text replaced. There are none if the
 * step has no message of its own, as a call that never finished has not.
 */
export async function editWrite(
  moment: Moment,
  stepId: string,
  text: string,
  forkId: string,
): Promise<Sql[]> {
  const { namespace, pin } = moment;
  const parts: Sql[] = [];
  const saver = new HistorySaver(database.get().pool, moment.familyId, async (made) => {
    parts.push(...historyParts([await made]));
  });
  const tuple = await readTuple(saver, moment);
  const taskId = pin[namespace]?.done.at(-1);
  if (!tuple || !taskId) return [];

  const own =
    tuple.pendingWrites?.filter(
      ([id, channel]) => id === taskId && !/^__(interrupt|resume)__$/.test(channel),
    ) ?? [];
  const written = own.flatMap(([, channel, value]) =>
    channel === "messages" ? messagesOf({ messages: value }) : [],
  );
  const known = [...messagesOf(tuple.checkpoint.channel_values), ...written];
  const target = written.findLast((message) => stepIdOf(namespace, message, known) === stepId);
  if (!target) return [];

  const replacement = rewritten(target, text);
  const writes = own.map(([, channel, value]): PendingWrite => {
    return [
      channel,
      Array.isArray(value) ? value.map((item) => (item === target ? replacement : item)) : value,
    ];
  });
  await saver.putWrites(
    { configurable: { ...tuple.config.configurable, thread_id: forkId } },
    writes,
    taskId,
  );
  return parts;
}
