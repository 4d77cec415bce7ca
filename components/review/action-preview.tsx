import { type ReactNode, useEffect, useState } from "react";
import { JsonDiff } from "@/components/content/json-diff";
import { VisibleText } from "@/components/content/visible-text";
import { Button } from "@/components/ui/button";
import { fetchJson } from "@/components/ui/fetch-json";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/section";
import type { Result } from "@/lib/domain/errors";
import type { JsonObject } from "@/lib/domain/json";
import type { Preview } from "@/lib/domain/review";
import type { Review } from "./use-review";

const TYPING_MS = 300;

type Props = { review: Review; edited: JsonObject | undefined };
type Sent = Preview & { id: string };

/** The rule's own before and after. It loads apart from the card, and follows an edit as it is typed. */
export function ActionPreview({ review: { action, previewId }, edited }: Props): ReactNode {
  const { id: actionId, revision } = action;
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<{ question: string; result: Result<Sent> }>();
  const question = `${revision}:${attempt}:${JSON.stringify(edited)}`;

  useEffect(() => {
    const controller = new AbortController();
    const { signal } = controller;
    async function load(): Promise<void> {
      const result = await fetchJson<Sent>(`/actions/${actionId}/preview`, {
        body: { args: edited },
        signal,
      });
      if (!signal.aborted) setAnswer({ question, result });
    }
    const timer = setTimeout(load, edited ? TYPING_MS : 0);
    return () => {
      clearTimeout(timer);
      controller.abort();
    };
  }, [actionId, edited, question]);

  const result = answer?.result;
  useEffect(() => {
    previewId.current = result?.ok ? result.value.id : null;
  }, [previewId, result]);
  return (
    <Section title="Preview" aside={answer && answer.question !== question && "Updating…"}>
      {!result ? (
        <p className="rounded-lg border border-dashed px-3 py-2 text-muted">Loading the preview…</p>
      ) : result.ok ? (
        <JsonDiff
          before={result.value.before}
          after={result.value.after}
          same="The preview shows no change."
        />
      ) : (
        <Notice
          action={
            <Button size="small" onClick={() => setAttempt(attempt + 1)}>
              Try again
            </Button>
          }
        >
          No preview: <VisibleText text={result.error.message} />
        </Notice>
      )}
    </Section>
  );
}
