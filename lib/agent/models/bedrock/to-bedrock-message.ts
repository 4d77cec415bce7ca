import { AIMessage, type BaseMessage, type ContentBlock, HumanMessage } from "@langchain/core/messages";
import { shortHash } from "@/lib/infra/hash";
import { isInput, withContent } from "../input/set-aside";
import { toBedrockInput } from "./bedrock-input";
import { OMITTED_REASONING } from "./valid-conversation";

function toBedrockBlocks(content: ContentBlock[]): ContentBlock[] {
  const blocks: ContentBlock[] = [];
  for (const block of content) {
    const last = blocks.at(-1);
    if (block.type === "text") {
      // After reasoning, a streamed reply has one block for each token.
      if (last?.type === "text") last.text = `${last.text}${block.text}`;
      else if (block.text) blocks.push({ type: "text", text: block.text });
    } else if (block.type === "reasoning") {
      blocks.push({ ...block, reasoning: block.reasoning || OMITTED_REASONING });
    } else if (block.type === "reasoning_content" || "cachePoint" in block) {
      blocks.push(block);
    }
  }
  return blocks;
}

/**
 * LangChain's converter throws on an empty user message, and on the blocks that another provider leaves in
 * a thread whose model has changed. This returns a copy that it can convert; history is left as it is.
 */
export function toBedrockMessage(message: BaseMessage): BaseMessage {
  if (HumanMessage.isInstance(message) && message.content === "") return new HumanMessage("(empty)");
  if (typeof message.content === "string") return message;
  if (isInput(message)) {
    const nameOf = (i: number): string => `file-${shortHash(message.id ?? "").slice(0, 12)}-${i}`;
    return withContent(
      message,
      message.content.flatMap((block, i) => toBedrockInput(block, nameOf(i))),
    );
  }
  if (!AIMessage.isInstance(message)) return message;
  return new AIMessage({ content: toBedrockBlocks(message.content), tool_calls: message.tool_calls });
}
