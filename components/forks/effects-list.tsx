import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { StatusBadge } from "@/components/review/status-badge";
import { Notice } from "@/components/ui/notice";
import { Time } from "@/components/ui/time";
import { plural } from "@/lib/domain/text";
import type { ThreadEffects } from "@/lib/domain/timeline";

export function EffectsList({ actions, actionsOmitted, ungated, foldersOutside }: ThreadEffects): ReactNode {
  const unasked = ungated.map(({ tool, calls }) => (calls > 1 ? `${tool} (${plural(calls, "time")})` : tool));
  return (
    <>
      {actions.length === 0 ? (
        <p className="text-muted">No gated tool has run on this thread.</p>
      ) : (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <ul tabIndex={0} aria-label="Effects" className="max-h-40 divide-y overflow-y-auto rounded-lg border">
          {actions.map(({ id, summary, status, at }) => (
            <li key={id} className="flex items-center gap-2 px-3 py-1.5">
              <span className="min-w-0 flex-1 wrap-anywhere">
                <VisibleText text={summary} />
              </span>
              <span className="text-muted text-xs">
                <Time at={at} />
              </span>
              <StatusBadge status={status} />
            </li>
          ))}
          {actionsOmitted > 0 && (
            <li className="px-3 py-1.5 text-muted">and {plural(actionsOmitted, "earlier call")}</li>
          )}
        </ul>
      )}
      {unasked.length > 0 && (
        <p className="text-muted text-xs wrap-anywhere">
          Tools with no rule ran too, and may run again unasked: <VisibleText text={unasked.join(", ")} />.
        </p>
      )}
      {foldersOutside?.length !== 0 && (
        <Notice tone="warn">
          {foldersOutside
            ? `Files under ${foldersOutside.join(", ")} are outside the fork.`
            : "This agent may keep files outside the fork."}{" "}
          They are not copied or rolled back, and changes to them show in other threads.
        </Notice>
      )}
    </>
  );
}
