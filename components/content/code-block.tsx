import { lazy, type ReactNode, Suspense } from "react";
import { CopyButton } from "@/components/ui/copy-button";

const HighlightedCode = lazy(() => import("./highlighted-code"));

/** Some grammars slow down sharply on long text and long lines. */
const isCheapToHighlight = (code: string): boolean =>
  code.length <= 20_000 && code.split("\n").every((line) => line.length <= 500);

/** `language` is a name or a file extension. The highlighter is fetched when the first block needs it. */
export function CodeBlock({ code, language: given = "" }: { code: string; language?: string }): ReactNode {
  const language = /^[a-z][\w+#-]{0,19}/.exec(given.toLowerCase())?.[0];
  return (
    <div className="code-block rounded-lg border bg-subtle">
      <div className="flex items-center justify-between border-b py-0.5 pr-1 pl-3 text-muted text-xs">
        <span>{language}</span>
        <CopyButton compact text={code} label="Copy the code" />
      </div>
      <pre>
        <code>
          {language && isCheapToHighlight(code) ? (
            <Suspense fallback={code}>
              <HighlightedCode code={code} language={language} />
            </Suspense>
          ) : (
            code
          )}
        </code>
      </pre>
    </div>
  );
}
