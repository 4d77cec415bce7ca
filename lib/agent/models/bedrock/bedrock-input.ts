import type { ContentBlock } from "@langchain/core/messages";
import { isRecord } from "@/lib/domain/json";
import { mediaIn } from "../input/content-block";
import { type InputLimits, OFFICE_TYPES } from "../input/fit-input";

const DOCUMENT_TYPES = {
  pdf: "application/pdf",
  csv: "text/csv",
  html: "text/html",
  md: "text/markdown",
  txt: "text/plain",
  ...OFFICE_TYPES,
};

const formatOf = (mimeType: string): string | undefined =>
  Object.entries(DOCUMENT_TYPES).find(([, type]) => type === mimeType)?.[0];

/** A tool's result has no place for audio, and Claude watches no video. */
export function bedrockLimits(model: string): InputLimits {
  return {
    takes: ({ type, mimeType }) =>
      type === "image" || (type === "video" ? !model.includes("anthropic.") : Boolean(formatOf(mimeType))),
    files: 20,
    documents: 5,
    documentBytes: 4_500_000,
    // A request may be 20 MB, in base64 and with its text.
    totalBytes: 12_000_000,
  };
}

/**
 * LangChain's converter sends a standard image or file block as base64 text, and throws on a link. `name` must
 * be unique in the request, and the same in the next.
 */
export function toBedrockInput(block: ContentBlock, name: string): ContentBlock[] {
  const media = mediaIn(block);
  if (media?.type === "image")
    return [{ type: "image_url", image_url: `data:${media.mimeType};base64,${media.data}` }];
  if (media?.type === "video") return [media];
  if (media) {
    const document = {
      name,
      format: formatOf(media.mimeType),
      source: { bytes: Buffer.from(media.data, "base64") },
    };
    // Bedrock takes no document without text beside it.
    return [
      { type: "text", text: "(The file follows.)" },
      { type: "document", document },
    ];
  }
  const isNative = ["image", "video", "document"].includes(block.type) && isRecord(block[block.type]);
  const passes =
    block.type === "text" || block.cachePoint || isNative || (block.type === "video" && block.fileId);
  return [passes ? block : { type: "text", text: JSON.stringify(block) }];
}
