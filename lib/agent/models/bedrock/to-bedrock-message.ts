import {
  AIMessage,
  type BaseMessage,
  type ContentBlock,
  HumanMessage,
  ToolMessage,
} from "@langchain/core/messages";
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

/** The converter would send a tool's standard image block as base64 text, which the model cannot see. */
function toResultBlock(block: ContentBlock): ContentBlock {
  const { type, mimeType, data } = block;
  if (type !== "image" || typeof data !== "string" || typeof mimeType !== "string") return block;
  if (!/^image\/(gif|jpeg|png|webp)$/.test(mimeType)) {
    return { type: "text", text: `(An image of type ${mimeType}, which cannot be shown.)` };
  }
  return { type: "image_url", image_url: `data:${mimeType};base64,${data}` };
}

/**
 * LangChain's converter throws on an empty user message, and on the blocks that another provider leaves in
 * a thread whose model has changed. This returns a copy that it can convert; history is left as it is.
 */
export function toBedrockMessage(message: BaseMessage): BaseMessage {
  if (HumanMessage.isInstance(message) && message.content === "") return new HumanMessage("(empty)");
  if (typeof message.content === "string") return message;
  if (ToolMessage.isInstance(message)) {
    return new ToolMessage({
      tool_call_id: message.tool_call_id,
      content: message.content.map(toResultBlock),
    });
  }
  if (!AIMessage.isInstance(message)) return message;
  return new AIMessage({ content: toBedrockBlocks(message.content), tool_calls: message.tool_calls });
}
