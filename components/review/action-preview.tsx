import { useQuery } from "@tanstack/react-query";
import { type ReactNode, useEffect } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { VisibleText } from "@/components/content/visible-text";
import { queries } from "@/components/live/queries";
import { Button } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import type { JsonObject } from "@/lib/domain/json";
import type { Review } from "./use-review";

type Props = { review: Review; edited: JsonObject | undefined };

/** The rule's own before and after. It loads apart from the card, and follows an edit as it is typed. */
export function ActionPreview({ review: { action, previewId }, edited }: Props): ReactNode {
  const { data, error, isPlaceholderData, refetch } = useQuery(queries.preview(action, edited));
  useEffect(() => {
    previewId.current = data?.id ?? null;
  }, [previewId, data]);
  return (
    <Section title="Preview" aside={isPlaceholderData && "Updating…"}>
      {data ? (
        <JsonDiff before={data.before} after={data.after} same="The preview shows no change." />
      ) : error ? (
        <Notice
          action={
            <Button size="small" onClick={() => refetch()}>
              Try again
            </Button>
          }
        >
          No preview: <VisibleText text={error.message} />
        </Notice>
      ) : (
        <p className="rounded-lg border border-dashed px-3 py-2 text-muted">Loading the preview…</p>
      )}
    </Section>
  );
}
