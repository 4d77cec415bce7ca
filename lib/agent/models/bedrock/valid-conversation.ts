import type { ContentBlock, Message, ToolResultBlock } from "@aws-sdk/client-bedrock-runtime";
import { providerName } from "../provider-name";

type Turn = { role: "user" | "assistant"; content: ContentBlock[] };

/**
 * Stands in for the text of a reasoning block that has only a signature. LangChain would drop the block,
 * and the model needs it back.
 */
export const OMITTED_REASONING = "\u0000omitted";

const isBlank = ({ text }: { text?: string }): boolean => text !== undefined && text.trim() === "";
const says = (block: ContentBlock): boolean => !block.cachePoint && !block.reasoningContent;
const textTurn = (role: Turn["role"], text: string): Turn => ({ role, content: [{ text }] });

function cleanBlock(block: ContentBlock): ContentBlock[] {
  if (!block.reasoningContent) return isBlank(block) ? [] : [block];
  const { reasoningText, redactedContent } = block.reasoningContent;
  if (redactedContent) return [{ reasoningContent: { redactedContent } }];
  if (!reasoningText?.signature) return [];
  const text = reasoningText.text === OMITTED_REASONING ? "" : reasoningText.text;
  return [{ reasoningContent: { reasoningText: { text, signature: reasoningText.signature } } }];
}

/** Drops what is empty, and joins neighbours of one role. */
function toTurns(messages: Message[]): Turn[] {
  const turns: Turn[] = [];
  for (const { role, content = [] } of messages) {
    const blocks = content.flatMap(cleanBlock);
    while (blocks.at(-1)?.reasoningContent) blocks.pop();
    if (!blocks.some(says)) continue;
    const last = turns.at(-1);
    if (last && last.role === role) last.content.push(...blocks);
    else turns.push({ role: role === "assistant" ? role : "user", content: blocks });
  }
  return turns;
}

function resultContent(result: ToolResultBlock | undefined): ToolResultBlock["content"] {
  if (!result) return [{ text: "No result was recorded for this call." }];
  const content = result.content?.filter((block) => !isBlank(block));
  return content?.length ? content : [{ text: "(no output)" }];
}

/** Gives each call of `turn` a valid, unused id, and returns its one result from `next`. */
function answerCalls(turn: Turn, next: Turn | undefined, usedIds: Set<string>): ContentBlock[] {
  const unclaimed = next?.content.flatMap(({ toolResult }) => toolResult ?? []) ?? [];
  const results: ContentBlock[] = [];
  turn.content = turn.content.map((block) => {
    if (!block.toolUse) return block;
    const { toolUseId: given = "", name = "" } = block.toolUse;
    let toolUseId = providerName(given);
    while (usedIds.has(toolUseId)) toolUseId = providerName(`${toolUseId} ${usedIds.size}`);
    usedIds.add(toolUseId);
    const index = unclaimed.findIndex((result) => result.toolUseId === given);
    const [result] = index < 0 ? [] : unclaimed.splice(index, 1);
    results.push({ toolResult: { ...result, toolUseId, content: resultContent(result) } });
    return { toolUse: { ...block.toolUse, toolUseId, name: providerName(name) } };
  });
  return results;
}

function toolBlockAsText(block: ContentBlock): ContentBlock {
  const { toolUse, toolResult } = block;
  if (toolUse) return { text: `(Called ${toolUse.name} with ${JSON.stringify(toolUse.input)})` };
  if (!toolResult) return block;
  const parts = toolResult.content?.map(({ text, json }) => text ?? JSON.stringify(json) ?? "") ?? [];
  return { text: `(Result of a tool call: ${parts.join("\n")})` };
}

/**
 * The nearest conversation that every model on Bedrock accepts: nothing blank, roles that alternate from
 * user to user, and each tool call answered in a turn of its own. A longer history gives the same result
 * with more at its end, which keeps the prompt cache and signed reasoning valid.
 */
export function validConversation(messages: Message[], { hasTools }: { hasTools: boolean }): Message[] {
  const turns = toTurns(messages);
  const valid: Turn[] = [];
  const usedIds = new Set<string>();
  const add = (turn: Turn): void => {
    const previous = valid.at(-1)?.role ?? "assistant";
    if (previous === turn.role) {
      valid.push(previous === "user" ? textTurn("assistant", "(no reply)") : textTurn("user", "Continue."));
    }
    valid.push(turn);
  };
  for (const [i, turn] of turns.entries()) {
    if (!hasTools) {
      add({ ...turn, content: turn.content.map(toolBlockAsText) });
    } else if (turn.role === "assistant") {
      const results = answerCalls(turn, turns[i + 1], usedIds);
      add(turn);
      if (results.length > 0) add({ role: "user", content: results });
    } else {
      const content = turn.content.filter((block) => !block.toolResult);
      if (content.some(says)) add({ role: "user", content });
    }
  }
  if (valid.at(-1)?.role !== "user") add(textTurn("user", "Continue."));
  return valid;
}
