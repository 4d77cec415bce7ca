import { z } from "zod";
import type { AuditVerdict } from "@/lib/domain/audit";
import { AppError } from "@/lib/domain/errors";
import { ChainCheck, type Link } from "./chain-check";

/** An edit's entry holds two sets of arguments at their limit, escaped once more. */
const MAX_LINE_CHARACTERS = 32_000_000;

const linkSchema = z.strictObject({ seq: z.number().int(), hash: z.string(), body: z.string() });

/** A Windows shell saves what it downloads as UTF-16. */
async function* linesOf(bytes: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: TextDecoder | undefined;
  let line = "";
  for await (const chunk of bytes) {
    decoder ??= new TextDecoder(chunk[0] === 0xff ? "utf-16le" : "utf-8");
    const [first, ...others] = decoder.decode(chunk, { stream: true }).split("\n");
    line += first;
    if (line.length > MAX_LINE_CHARACTERS)
      throw new AppError("too_large", "A line is longer than any entry.");
    for (const next of others) {
      yield line;
      line = next;
    }
  }
  yield line;
}

function readLink(line: string): Link | undefined {
  try {
    return linkSchema.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

const notAnExport = (): AppError =>
  new AppError(
    "invalid",
    "This is not a JSON Lines export of the audit trail. A CSV export cannot be verified.",
  );

/** Checks an export by itself. Entries cut from its end show only against `knownHead`. */
export async function checkExport(
  bytes: AsyncIterable<Uint8Array>,
  knownHead?: string,
): Promise<AuditVerdict> {
  const chain = new ChainCheck(knownHead);
  for await (const line of linesOf(bytes)) {
    if (line.trim() === "") continue;
    const link = readLink(line);
    if (!link && chain.count === 0 && !line.startsWith('{"seq"')) throw notAnExport();
    if (!link) return chain.broken("was altered or cut short");
    if (chain.count === 0 && link.seq > 1)
      return chain.broken("is missing. Only an unfiltered export can be verified");
    const broken = chain.add(link);
    if (broken) return broken;
  }
  if (chain.count === 0) throw new AppError("invalid", "The file is empty.");
  return chain.finish();
}
