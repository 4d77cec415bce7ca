import { createReadStream } from "node:fs";
import { type AuditVerdict, describeVerdict } from "@/lib/domain/audit";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { readSettings } from "@/lib/infra/settings";
import { checkExport, checkTrail } from "@/lib/server/audit/verify-audit";
import type { Closers } from "../closers";
import { visitDatabase } from "../open-database";

/** A file is checked by itself, with no database. */
export async function verify(
  { file, head }: { file?: string; head?: string },
  closers: Closers,
): Promise<void> {
  const known = head?.trim().toLowerCase();
  if (known !== undefined && !/^[\da-f]{64}$/.test(known)) {
    throw new StartupError("--head takes a hash of 64 hexadecimal digits, from an earlier check.");
  }
  let verdict: AuditVerdict;
  if (file) {
    verdict = await checkExport(createReadStream(file), known).catch((error) => {
      throw new StartupError(`Cannot check ${file}: ${errorMessage(error)}`);
    });
  } else {
    await visitDatabase(readSettings(process.env), closers);
    verdict = await checkTrail(known);
  }
  console.log(describeVerdict(verdict));
  if (verdict.ok && verdict.head) console.log(`Head: ${verdict.head}`);
  if (!verdict.ok) process.exitCode = 1;
}
