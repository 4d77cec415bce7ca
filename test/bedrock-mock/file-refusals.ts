import sharp from "sharp";
import type { Block, ConverseBody } from "./converse";

// From the reference's pages on Message, ImageBlock, DocumentBlock and ToolResultContentBlock, in the words that
// Bedrock's users have reported.

const RESULT_KEYS = ["text", "json", "image", "document", "video"];
const DOCUMENTS = ["pdf", "csv", "doc", "docx", "xls", "xlsx", "html", "txt", "md"];

async function imageProblem({ format, source }: NonNullable<Block["image"]>): Promise<string | undefined> {
  const bytes = Buffer.from(source.bytes, "base64");
  if (bytes.length > 3.75 * 2 ** 20)
    return `image exceeds 5 MB maximum: ${source.bytes.length} bytes > 5242880 bytes`;
  const found = await sharp(bytes)
    .metadata()
    .catch(() => undefined);
  if (!found) return "Could not process image";
  if (found.format !== format) return `Image does not match the provided media type image/${format}`;
  if (Math.max(found.width, found.height) > 8000)
    return "At least one of the image dimensions exceed max allowed size: 8000 pixels";
}

function documentProblem({ format, name, source }: NonNullable<Block["document"]>): string | undefined {
  const bytes = Buffer.from(source.bytes, "base64");
  if (!DOCUMENTS.includes(format))
    return `Value at 'document.format' must satisfy enum value set: [${DOCUMENTS}]`;
  if (!/^[\w()[\]-]+( [\w()[\]-]+)*$/.test(name))
    return "The document file name can only contain alphanumeric characters, whitespace characters, hyphens, parentheses, and square brackets.";
  if (bytes.length > 4.5 * 2 ** 20) return "The maximum document size is 4.5 MB.";
  if (format === "pdf" && !bytes.subarray(0, 5).equals(Buffer.from("%PDF-")))
    return "The detected filetype is PLAIN_TEXT, but the provided filetype was PDF.";
}

export async function fileProblem({ messages }: ConverseBody, modelId: string): Promise<string | undefined> {
  const groups = messages.flatMap(({ content }) => [
    content,
    ...content.map(({ toolResult }) => toolResult?.content ?? []),
  ]);
  const results = groups.flat().flatMap(({ toolResult }) => toolResult?.content ?? []);
  const images = groups.flat().flatMap(({ image }) => image ?? []);
  const documents = groups.flat().flatMap(({ document }) => document ?? []);
  if (results.some((block) => !RESULT_KEYS.some((key) => key in block)))
    return `The ToolResultContentBlock object must set one of the following keys: ${RESULT_KEYS.join(", ")}.`;
  if (modelId.includes("anthropic.") && groups.flat().some(({ video }) => video))
    return "This model doesn't support the video content block that you provided.";
  if (groups.some((group) => group.some(({ document }) => document) && !group.some(({ text }) => text)))
    return "A text block must be included when using documents.";
  if (documents.length > 5) return "You can't include more than 5 documents in a request.";
  if (new Set(documents.map(({ name }) => name)).size < documents.length)
    return "Messages can't contain duplicate document names.";
  if (images.length + documents.length > 20)
    return `too many images and documents: ${images.length} + ${documents.length} > 20`;
  return [...documents.map(documentProblem), ...(await Promise.all(images.map(imageProblem)))].find(Boolean);
}
