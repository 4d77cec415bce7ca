"use client";

import { lazy, memo, type ReactNode, Suspense } from "react";
import { LongText } from "./long-text";

const ParsedMarkdown = lazy(() => import("./parsed-markdown"));

const MAX_CHARACTERS = 30_000;
const MAX_MARKS = 3000;
const DEEP_NESTING = /^(?:[ \t]*(?:>|[-+*] |\d+[.)] )){20}|[*_[]{50}/m;

/** The parser recurses on nesting and slows on unmatched marks, so some text would freeze or crash the page. */
function isCheapToParse(text: string): boolean {
  if (text.length > MAX_CHARACTERS) return false;
  return (text.match(/[*_[\]]/g)?.length ?? 0) <= MAX_MARKS && !DEEP_NESTING.test(text);
}

/** A model's words. */
export const Markdown = memo(function Markdown({ text }: { text: string }): ReactNode {
  const plain = <LongText text={text} exact={false} limit={MAX_CHARACTERS} />;
  if (!isCheapToParse(text)) return plain;
  return (
    <Suspense fallback={plain}>
      <ParsedMarkdown text={text} />
    </Suspense>
  );
});
