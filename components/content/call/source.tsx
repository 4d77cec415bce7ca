import { lazy, type ReactNode, Suspense } from "react";
import { LongText } from "../long-text";
import { VisibleText } from "../visible-text";

const HighlightedCode = lazy(() => import("../highlighted-code"));

/** Anything longer is too long for the parsers too, and has that mark. */
const WHOLE = 100_000;

/** The grammar of SQL keeps its pace on a long line. The others may not. */
const isCheapToHighlight = (code: string, language: string): boolean =>
  code.length <= 20_000 && (language === "sql" || code.split("\n").every((line) => line.length <= 2_000));

/** An argument that is code: whole, highlighted, and with its invisible characters labelled. */
export function Source({ code, language }: { code: string; language: string }): ReactNode {
  return (
    <div className="code-block whitespace-pre-wrap rounded-md border bg-subtle px-3 py-2 font-mono text-xs leading-5 wrap-anywhere">
      {isCheapToHighlight(code, language) ? (
        <Suspense fallback={<VisibleText text={code} />}>
          <HighlightedCode code={code} language={language} exact />
        </Suspense>
      ) : (
        <LongText text={code} limit={WHOLE} />
      )}
    </div>
  );
}
