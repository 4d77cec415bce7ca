import { z } from "zod";
import { subjectOfEntry } from "@/lib/domain/audit-wording";
import { csvLine } from "@/lib/domain/csv-line";
import type { Download } from "@/lib/domain/download";
import { parseInput } from "@/lib/domain/errors";
import { toJsonText } from "@/lib/domain/json";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import type { AuditEntry } from "@/lib/infra/generated/client";
import { auditFiltersSchema, toCondition } from "./audit-filters";
import { entryBatches, toEntryView } from "./read-entries";

export const exportAuditSchema = auditFiltersSchema.extend({
  format: z.enum(["jsonl", "csv"]).default("jsonl"),
});

const COLUMNS = "seq,at,type,actor,email,tool,subject,decision,reason,threadId,actionId,details,hash";

function toCsv(entry: AuditEntry): string {
  const view = toEntryView(entry);
  const { seq, at, type, actor, details, threadId, actionId, hash } = view;
  const what = [details.tool, subjectOfEntry(view), details.decision, details.value];
  return csvLine([seq, at, type, actor?.name, actor?.email, ...what, threadId, actionId, details, hash]);
}

const FORMATS = {
  jsonl: {
    type: "application/jsonl; charset=utf-8",
    start: "",
    line: ({ seq, hash, body }: AuditEntry) => `${toJsonText({ seq, hash, body })}\n`,
  },
  // Without the byte order mark, Excel reads UTF-8 as a local code page.
  csv: { type: "text/csv; charset=utf-8", start: `\uFEFF${COLUMNS}\r\n`, line: toCsv },
};

/** The trail as it stood when asked, oldest first. */
export async function exportAudit(actor: Actor, input: z.input<typeof exportAuditSchema>): Promise<Download> {
  requirePermission(actor, "readAudit");
  const { format, ...filters } = parseInput(exportAuditSchema, input);
  const { type, start, line } = FORMATS[format];
  const last = (await db().auditEntry.aggregate({ _max: { seq: true } }))._max.seq ?? 0;
  async function* parts(): AsyncGenerator<string> {
    if (start) yield start;
    for await (const batch of entryBatches(last, toCondition(filters))) yield batch.map(line).join("");
  }
  const part = Object.values(filters).some(Boolean) ? "-filtered" : "";
  return { name: `audit-${new Date().toISOString().slice(0, 10)}${part}.${format}`, type, parts: parts() };
}
