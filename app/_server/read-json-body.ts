import { AppError, errorMessage } from "@/lib/domain/errors";
import { roundedToken } from "@/lib/domain/form/read-json";
import { isRecord } from "@/lib/domain/json";
import { LIMITS } from "@/lib/domain/limits";
import { oneLine } from "@/lib/domain/text";

const tooLarge = (): AppError =>
  new AppError("too_large", `A request may have at most ${LIMITS.requestBytes / 2 ** 20} MB.`);

async function readBytes(request: Request): Promise<Buffer> {
  if (Number(request.headers.get("content-length")) > LIMITS.requestBytes) throw tooLarge();
  const reader = request.body?.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  for (let part = await reader?.read(); part?.value; part = await reader?.read()) {
    size += part.value.length;
    if (size > LIMITS.requestBytes) throw tooLarge();
    chunks.push(part.value);
  }
  return Buffer.concat(chunks);
}

/** No body counts as an empty object. */
export async function readJsonBody(request: Request): Promise<Record<string, unknown>> {
  const bytes = await readBytes(request);
  let text: string;
  let body: unknown;
  try {
    text = new TextDecoder("utf-8", { fatal: true }).decode(bytes).trim() || "{}";
    body = JSON.parse(text);
  } catch (error) {
    throw new AppError("invalid", `The body is not JSON in UTF-8: ${errorMessage(error)}`);
  }
  if (!isRecord(body)) throw new AppError("invalid", "The body must be a JSON object.");
  const rounded = roundedToken(text);
  if (rounded) {
    const advice = "has more digits than a number can keep. Only a text field keeps them all.";
    throw new AppError("invalid", `${oneLine(rounded, 60)} ${advice}`);
  }
  return body;
}
