import type { AuditBody, AuditEntryView } from "@/lib/domain/audit";
import { fromJsonText, isRecord } from "@/lib/domain/json";
import { db } from "@/lib/infra/database";
import { type AuditEntry, Prisma } from "@/lib/infra/generated/client";

const BATCH_ROWS = 1_000;
const BATCH_BYTES = 8 * 1024 * 1024;

/** Oldest first, up to `lastSeq`, with little in memory however large the entries are. */
export async function* entryBatches(lastSeq: number, where = Prisma.sql`TRUE`): AsyncGenerator<AuditEntry[]> {
  for (let after = 0; ; ) {
    const batch = await db().$queryRaw<AuditEntry[]>`
      SELECT seq, hash, body, type, "actorId", "threadId", "actionId", at FROM (
        SELECT *, sum(octet_length(body)) OVER (ORDER BY seq) - octet_length(body) AS ahead FROM (
          SELECT * FROM audit_entries WHERE seq > ${after} AND seq <= ${lastSeq} AND ${where}
          ORDER BY seq LIMIT ${BATCH_ROWS}
        ) page
      ) sized WHERE ahead < ${BATCH_BYTES} ORDER BY seq`;
    const last = batch.at(-1);
    if (!last) return;
    yield batch;
    after = last.seq;
  }
}

/** Nothing, if tampering has left it unreadable. */
function readBody({ body }: AuditEntry): AuditBody | undefined {
  try {
    const parsed = fromJsonText<AuditBody>(body);
    return isRecord(parsed.details) ? parsed : undefined;
  } catch {
    return undefined;
  }
}

/** Whether the columns that searches use say what the hashed body says. */
export function columnsAgree(entry: AuditEntry): boolean {
  const body = readBody(entry);
  return (
    body?.type === entry.type &&
    (body.actor?.id ?? null) === entry.actorId &&
    body.threadId === entry.threadId &&
    body.actionId === entry.actionId &&
    body.at === entry.at.toISOString()
  );
}

export function toEntryView(entry: AuditEntry): AuditEntryView {
  const { seq, hash, threadId, actionId } = entry;
  const { actor = null, details = { unreadable: entry.body } } = readBody(entry) ?? {};
  const type = entry.type as AuditBody["type"];
  return { seq, hash, at: entry.at.toISOString(), type, actor, threadId, actionId, details };
}
