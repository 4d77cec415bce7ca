import { isRecord } from "@/lib/domain/json";

const MEDIA = ["image", "audio", "video", "file"];

/** What LangChain and the providers put in a block. Any other key would be dropped on the way. */
const TEXT_KEYS = /^(type|text|annotations|citations|cache_control|extras|metadata|source_type|index)$/;
const MEDIA_KEYS =
  /^(type|mime_?[tT]ype|data|url|fileId|id|text|source(_type)?|image|video|audio|file|cache_control|extras|metadata)$/;

/** LangChain takes anything with a `type` for a content block, such as a row of a table. This does not. */
export function isContentBlock(item: unknown): boolean {
  if (!isRecord(item)) return false;
  const type = String(item.type);
  const hasOnly = (keys: RegExp): boolean => Object.keys(item).every((key) => keys.test(key));
  if (isRecord(item.cachePoint)) return true;
  if (type === "text") return typeof item.text === "string" && hasOnly(TEXT_KEYS);
  if (type === "image_url") return Boolean(item.image_url);
  if (type === "document") return isRecord(item.document) || isRecord(item.source);
  if (type === "search_result") return "source" in item && Array.isArray(item.content);
  if (!MEDIA.includes(type) || !hasOnly(MEDIA_KEYS)) return false;
  if (item.source_type || item.fileId || isRecord(item.source) || isRecord(item[type])) return true;
  if (item.mimeType || item.mime_type) return Boolean(item.url) || "data" in item;
  return type === "image" && Boolean(item.url) && !("id" in item);
}

/** A block that carries its bytes. `data` is base64. */
export type Media = { type: string; mimeType: string; data: string };

/** Reads LangChain's standard blocks, its older ones, OpenAI's and Anthropic's. */
export function mediaIn(block: Record<string, unknown>): Media | undefined {
  if (block.type === "text") return;
  const given = String((isRecord(block.extras) && block.extras.disguises) || block.type);
  const type = { image_url: "image", document: "file" }[given] ?? given;
  const url = isRecord(block.image_url) ? block.image_url.url : (block.image_url ?? block.url);
  const [head, inUrl] = (typeof url === "string" && /^data:([^;,]*);base64,/.exec(url)) || [];
  if (head) return { type, mimeType: inUrl ?? "", data: String(url).slice(head.length) };
  const { data, mimeType, mime_type, media_type } =
    isRecord(block.source) && block.source.type === "base64" ? block.source : block;
  const stated = String(mimeType ?? mime_type ?? media_type ?? "");
  if (data instanceof Uint8Array)
    return { type, mimeType: stated, data: Buffer.from(data).toString("base64") };
  if (typeof data === "string") return { type, mimeType: stated, data };
}

/**
 * deepagents moves a long result to a text file, base64 and all, and spares only images. So a tool's other
 * files are stored as images, and `mediaIn` sees through that.
 */
export function disguiseAsImage<Block extends Record<string, unknown>>(
  block: Block,
): Block | (Media & { extras: object }) {
  const media = mediaIn(block);
  return !media || media.type === "image"
    ? block
    : { ...media, type: "image", extras: { disguises: media.type } };
}
