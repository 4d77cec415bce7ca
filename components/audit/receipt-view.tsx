import Link from "next/link";
import type { ReactNode } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { LongText } from "@/components/content/long-text";
import { ResultView } from "@/components/content/result-view";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { EditedBadge } from "@/components/review/edited-badge";
import { STATUS_LOOKS, StatusBadge } from "@/components/review/status-badge";
import { Notice } from "@/components/ui/notice";
import type { AuditEntryView, Receipt } from "@/lib/domain/audit";
import { verbOfEntry } from "@/lib/domain/audit-wording";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import { jsonEqual } from "@/lib/domain/json";
import { describeTerms, storyOf } from "@/lib/domain/receipt";
import { ExactTime } from "./exact-time";

function Part({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/useSemanticElements: a named section is a landmark, and a page has many receipts
    <div
      role="group"
      aria-label={title}
      className="gap-4 px-4 py-3 sm:grid sm:grid-cols-[7rem_minmax(0,1fr)]"
    >
      <h3 className="font-medium text-muted max-sm:mb-1">{title}</h3>
      <div className="space-y-3 wrap-anywhere">{children}</div>
    </div>
  );
}

function Decision({
  entry,
  before,
}: {
  entry: AuditEntryView;
  before: AuditEntryView | undefined;
}): ReactNode {
  const { argsSeen, args, value } = entry.details;
  const sawTheSame = jsonEqual(argsSeen, before?.details.args ?? before?.details.argsSeen);
  return (
    <div className="space-y-1.5">
      <p>
        <bdi className="font-medium">
          <VisibleText text={entry.actor?.name ?? ""} />
        </bdi>{" "}
        {verbOfEntry(entry).toLowerCase()}{" "}
        <span className="text-muted">
          · {entry.actor?.email} · <ExactTime at={entry.at} />
        </span>
      </p>
      {value !== undefined && (
        <div className="border-line-strong border-l-2 pl-3">
          <ValueView value={value} />
        </div>
      )}
      {argsSeen !== undefined && (
        <>
          <p className="text-muted text-xs">
            {sawTheSame ? "They saw the same arguments, as they then stood." : "They saw"}
          </p>
          {!sawTheSame && <ValueView value={argsSeen} dense />}
        </>
      )}
      {args !== undefined && (
        <>
          <p className="text-muted text-xs">They changed</p>
          <JsonDiff before={argsSeen ?? {}} after={args} same="Nothing." />
        </>
      )}
    </div>
  );
}

/** Who let an action through, what they saw, and what ran, from the audit trail alone. */
export function ReceiptView({ receipt, linked }: { receipt: Receipt; linked?: boolean }): ReactNode {
  const { summary, tool, agent, status, terms, proposal, decisions, ranWith, result } = storyOf(receipt);
  const { altered, requester } = receipt;
  const isQuestion = proposal?.details.kind === "question";
  return (
    <article aria-label="Receipt" className="divide-y rounded-lg border">
      <header className="space-y-1.5 px-4 py-3">
        <div className="flex items-start gap-2">
          {/* biome-ignore lint/a11y/useSemanticElements: an h2 may not hold the blocks of a long text */}
          <div role="heading" aria-level={2} className="min-w-0 flex-1">
            <LongText text={summary} limit={400} className="font-semibold text-base" />
          </div>
          {status in STATUS_LOOKS && <StatusBadge status={status} />}
        </div>
        <p className="flex flex-wrap items-baseline gap-x-3 text-muted wrap-anywhere">
          <code className="text-xs">{spellInvisible(tool)}</code>
          <span>{agent}</span>
          {requester && <bdi>for {spellInvisible(requester.name)}</bdi>}
          {proposal && <ExactTime at={proposal.at} />}
          {linked && (
            <Link href={`/receipts/${receipt.actionId}`} prefetch={false} className="link ml-auto">
              Full receipt
            </Link>
          )}
        </p>
        {decisions.some(({ details }) => details.decision === "edit") && <EditedBadge />}
        {altered.length > 0 && (
          <Notice tone="bad" role="alert">
            Do not rely on this receipt. These entries no longer match their hashes: {altered.join(", ")}.
          </Notice>
        )}
      </header>
      {!decisions.some(({ details }) => details.argsSeen !== undefined) && ranWith === undefined && (
        <Part title="Proposed">
          <ValueView value={proposal?.details.args ?? {}} dense />
        </Part>
      )}
      <Part title="Who decided">
        {decisions.map((entry, index) => (
          <Decision key={entry.seq} entry={entry} before={decisions[index - 1]} />
        ))}
        <p className="text-muted empty:hidden">
          {decisions.length === 0 && (status === "pending" ? "Nobody yet. " : "Nobody. ")}
          {terms && !isQuestion && describeTerms(terms)}
        </p>
      </Part>
      {!isQuestion && (
        <Part title="What ran">
          {ranWith === undefined ? (
            <p className="text-muted">
              {status === "pending" || status === "approved" ? "Nothing yet." : "Nothing."}
            </p>
          ) : (
            <ValueView value={ranWith} dense />
          )}
        </Part>
      )}
      {result !== undefined && (
        <Part title="Outcome">
          <ResultView text={result} />
        </Part>
      )}
    </article>
  );
}
