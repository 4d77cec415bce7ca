import { AUDIT_LABELS, type AuditBody } from "./audit";
import { isJsonObject, type Json } from "./json";
import { oneLine } from "./text";

const DECISIONS: Record<string, string> = {
  approve: "Approved",
  edit: "Edited and approved",
  reject: "Rejected",
  respond: "Answered",
  succeeded: "Said that it happened",
  failed: "Said that it did not happen",
  retry: "Had it run again",
};

const text = (value: Json | undefined): string => (typeof value === "string" ? value : "");

/** What happened, in a word or three. */
export function verbOfEntry({ type, details }: AuditBody): string {
  if (details.decision === "edit" && details.counts === false) return "Edited";
  if (details.outcome === "retry" && details.status === "unknown" && type === "action.resolved")
    return "Asked to run it again";
  if (type === "action.decided") return DECISIONS[text(details.decision)] ?? AUDIT_LABELS[type];
  if (type === "action.resolved") return DECISIONS[text(details.outcome)] ?? AUDIT_LABELS[type];
  if (type === "action.proposed" && details.kind === "question") return "Asked";
  if (isJsonObject(details.terms) && details.terms.approvals === 0) return "Let through by its rule";
  if (details.late && type !== "action.reported") return `${AUDIT_LABELS[type]}, reported late`;
  return AUDIT_LABELS[type] ?? type;
}

/** An entry of format 1, which names no attempt, has the proposal's summary even after an edit. */
export function hasOutdatedSummary({ details }: AuditBody): boolean {
  return details.summaryOutdated === true || (details.edited === true && details.attempt === undefined);
}

/** What it happened to, in one line. */
export function subjectOfEntry(entry: AuditBody): string {
  const { type, details } = entry;
  const person = isJsonObject(details.person) ? text(details.person.name) : text(details.email);
  const role = details.from
    ? `from ${text(details.from)} to ${text(details.role)}`
    : `as ${text(details.role)}`;
  if (type.startsWith("person.")) return oneLine(`${person} ${details.role ? role : ""}`, 200);
  const servers = Array.isArray(details.servers) ? details.servers.filter(isJsonObject) : [];
  const names = [details.summary, details.title, details.name, servers[0]?.server, details.tool];
  return oneLine(
    `${hasOutdatedSummary(entry) ? "Edited from: " : ""}${names.map(text).find(Boolean) ?? ""}`,
    200,
  );
}
