import type { ReactNode } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { LongText } from "@/components/content/long-text";
import { ValueView } from "@/components/content/value-view";
import { VisibleText } from "@/components/content/visible-text";
import { EditedBadge } from "@/components/review/edited-badge";
import { FileChange } from "@/components/review/file-changes";
import { verbOfEntry } from "@/lib/domain/audit-wording";
import { jsonEqual } from "@/lib/domain/json";
import type { Signature } from "@/lib/domain/receipt";
import type { FileSnapshot } from "@/lib/domain/review";
import { ExactTime } from "./exact-time";

type Props = { signature: Signature; before: Signature | undefined; files: FileSnapshot | null };

function Seen({ label, children }: { label: string; children?: ReactNode }): ReactNode {
  return (
    <>
      <p className="text-muted text-xs">{label}</p>
      {children}
    </>
  );
}

function Revision({ signature, before, files }: Props): ReactNode {
  const { revision, summary, summaryOutdated, args, editedFrom } = signature;
  if (before?.revision === revision) return <Seen label="They saw the same summary and arguments." />;
  return (
    <>
      {editedFrom && before?.revision !== revision - 1 && (
        <Seen label={`They saw revision ${revision - 1}`}>
          <LongText text={signature.summaryBefore} limit={400} />
        </Seen>
      )}
      {editedFrom && (
        <Seen label="They changed">
          <JsonDiff before={editedFrom} after={args} same="Nothing." />
        </Seen>
      )}
      <Seen label={`${editedFrom ? "That made" : "They saw"} revision ${revision}`}>
        <LongText text={summary} limit={400} className="font-medium" />
        <EditedBadge edited={summaryOutdated} summaryOutdated />
        <ValueView value={args} dense />
        {files && <FileChange files={files} args={args} />}
      </Seen>
    </>
  );
}

function PreviewSeen({ signature: { preview }, before }: Props): ReactNode {
  if (!preview) return null;
  if (preview.shown && jsonEqual(preview, before?.preview))
    return <Seen label="They saw the same preview." />;
  return (
    <Seen
      label={preview.shown ? "The preview that they saw" : "They had no preview on show. It would have been"}
    >
      <JsonDiff before={preview.before} after={preview.after} same="The preview showed no change." />
    </Seen>
  );
}

/** One person's decision, with what they had before them. */
export function SignatureView(props: Props): ReactNode {
  const { entry } = props.signature;
  const { value } = entry.details;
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
      {(entry.type === "action.decided" || props.before?.revision !== props.signature.revision) && (
        <Revision {...props} />
      )}
      <PreviewSeen {...props} />
    </div>
  );
}
