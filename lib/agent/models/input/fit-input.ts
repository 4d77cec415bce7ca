import { AIMessage, type BaseMessage, type ContentBlock } from "@langchain/core/messages";
import { formatBytes } from "@/lib/domain/text";
import { providerName } from "../provider-name";
import { isContentBlock, type Media, mediaIn } from "./content-block";
import { fitImage } from "./fit-image";
import { isInput, pathBehind, type SetAside, setAside, withContent } from "./set-aside";

/** What one request may hold. */
export type InputLimits = {
  takes(media: Media): boolean;
  /** Images and documents together. */
  files: number;
  documents: number;
  documentBytes: number;
  totalBytes: number;
};

/** For a provider whose limits we do not know. What it refuses is set aside then. */
export const ANY_INPUT: InputLimits = {
  takes: () => true,
  files: Number.POSITIVE_INFINITY,
  documents: Number.POSITIVE_INFINITY,
  documentBytes: Number.POSITIVE_INFINITY,
  totalBytes: Number.POSITIVE_INFINITY,
};

/** deepagents does not know these endings, and calls such a file a stream of bytes. */
export const OFFICE_TYPES: Record<string, string> = {
  doc: "application/msword",
  docx: "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
  xls: "application/vnd.ms-excel",
  xlsx: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
};

/** Counts a request's files against its limits. */
class Room {
  #files = 0;
  #documents = 0;
  #bytes = 0;

  constructor(private readonly limits: InputLimits) {}

  /** The file as it may be sent, or why it may not. */
  async admit(given: Media): Promise<Media | string> {
    const { takes, files, documents, documentBytes, totalBytes } = this.limits;
    const media = given.type === "image" ? await fitImage(given) : given;
    if (!media) return "it is damaged, or not an image of a known kind";
    if (!takes(media)) return `the model cannot read files of the type ${media.mimeType}`;
    const bytes = Buffer.byteLength(media.data, "base64");
    const isDocument = media.type === "file";
    if (isDocument && bytes > documentBytes)
      return `the model reads documents of up to ${formatBytes(documentBytes)}`;
    if (
      this.#files >= files ||
      (isDocument && this.#documents >= documents) ||
      this.#bytes + bytes > totalBytes
    )
      return "the model takes only so many files at once, and later ones took its place";
    this.#files += 1;
    this.#documents += Number(isDocument);
    this.#bytes += bytes;
    return media;
  }
}

/** JSON can carry half of a surrogate pair, and providers refuse it. */
const isPlain = (block: ContentBlock): boolean =>
  block.type === "text" && isContentBlock(block) && String(block.text).isWellFormed();

function asText(block: ContentBlock): ContentBlock {
  const text =
    typeof block === "string" ? block : isContentBlock(block) ? String(block.text) : JSON.stringify(block);
  return { type: "text", text: text.toWellFormed() };
}

/** Every lone half of a surrogate pair is an escape in the output of `JSON.stringify`, and no whole pair is. */
const hasHalfPair = (value: unknown): boolean => /\\ud[89a-f]/.test(JSON.stringify(value) ?? "");

/** Mends keys too. An escaped backslash is passed over, since what follows it is no escape. */
const wellFormed = <T>(value: T): T =>
  JSON.parse(JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f]../g, (_, backslash) => backslash ?? "\ufffd"));

/** A provider may refuse what a model wrote: the name of a tool that it made up, or half of a pair. */
function fitReply(reply: AIMessage): AIMessage {
  const { id, content, tool_calls = [], response_metadata } = reply;
  if (tool_calls.every(({ name }) => providerName(name) === name) && !hasHalfPair([content, tool_calls]))
    return reply;
  const calls = wellFormed(tool_calls).map((call) => ({ ...call, name: providerName(call.name) }));
  // Some providers keep a second copy of each call among the blocks.
  const blocks = typeof content === "string" ? content : content.filter((block) => !("name" in block));
  return new AIMessage({ id, response_metadata, content: wellFormed(blocks), tool_calls: calls });
}

/**
 * The one place where messages are held to a model's limits. It mends a copy, and lists what has to be set
 * aside. Newer files come first.
 */
export async function fitInput(
  given: BaseMessage[],
  limits: InputLimits,
): Promise<{ messages: BaseMessage[]; aside: SetAside[] }> {
  const messages = [...given];
  const aside: SetAside[] = [];
  const room = new Room(limits);

  async function fitBlock(block: ContentBlock, message: BaseMessage, index: number): Promise<ContentBlock> {
    if (!isContentBlock(block) || block.type === "text") return asText(block);
    const media = mediaIn(block);
    if (!media) return block;
    const ending = media.type === "file" && pathBehind(message, given)?.split(".").at(-1)?.toLowerCase();
    const fitted = await room.admit({ ...media, mimeType: OFFICE_TYPES[ending || ""] ?? media.mimeType });
    if (typeof fitted !== "string") {
      const isSame = fitted.data === media.data && fitted.mimeType === media.mimeType && !block.extras;
      return isSame ? block : fitted;
    }
    aside.push(setAside({ message, index }, given, fitted));
    return block;
  }

  for (let i = given.length - 1; i >= 0; i--) {
    const message = given[i] as BaseMessage;
    const { content } = message;
    if (AIMessage.isInstance(message)) messages[i] = fitReply(message);
    if (!isInput(message)) continue;
    if (typeof content === "string") {
      if (!content.isWellFormed()) messages[i] = withContent(message, content.toWellFormed());
    } else if (!content.every(isPlain)) {
      const blocks: ContentBlock[] = [];
      for (const [index, block] of content.entries())
        blocks.push(isPlain(block) ? block : await fitBlock(block, message, index));
      messages[i] = withContent(message, blocks);
    }
  }
  return { messages, aside };
}
