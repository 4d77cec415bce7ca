"use client";

import { lazy, memo, type ReactNode, Suspense } from "react";
import { isCheapToParse, MAX_CHARACTERS } from "./is-cheap-to-parse";
import { LongText } from "./long-text";

const ParsedMarkdown = lazy(() => import("./parsed-markdown"));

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
