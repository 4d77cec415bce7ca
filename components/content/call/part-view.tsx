import { lazy, memo, type ReactNode, Suspense, useState } from "react";
import { Disclosure } from "@/components/ui/disclosure";
import { formatPath } from "@/lib/domain/json";
import type { Part } from "@/lib/domain/risk/choose-view";
import { type Host, hostsOfPart } from "@/lib/domain/risk/hosts";
import { TOO_LONG, type View } from "@/lib/domain/risk/mark";
import { plural } from "@/lib/domain/text";
import { LongText, ShowMore } from "../long-text";
import { Markdown } from "../markdown";
import { Marks } from "../marks";
import { VisibleText } from "../visible-text";
import { HostList } from "./host-list";
import { Source } from "./source";

/** Each comes with its parser. */
const PARSED: Partial<Record<View, (props: { text: string }) => ReactNode>> = {
  sql: lazy(() => import("./sql-statements")),
  shell: lazy(() => import("./shell-commands")),
  html: lazy(() => import("./html-frame")),
};

const LANGUAGES: Partial<Record<View, string>> = { sql: "sql", shell: "bash", json: "json", code: "auto" };

/** An address says its domain plainly, unless there is something to mark. */
function hostsToShow(part: Part): Host[] {
  if (part.tooLong || part.view === "shell" || part.view === "html") return [];
  return hostsOfPart(part).filter(
    ({ marks, readsAs }) => part.view !== "email" || readsAs || marks.length > 0,
  );
}

/** What is found in a value, without the value. */
function Findings({ part }: { part: Part }): ReactNode {
  if (part.tooLong) return <Marks marks={[TOO_LONG]} />;
  const Parsed = PARSED[part.view];
  return (
    <>
      {Parsed && (
        <Suspense fallback={<p className="text-muted">Not read yet…</p>}>
          <Parsed text={part.text} />
        </Suspense>
      )}
      <HostList hosts={hostsToShow(part)} />
    </>
  );
}

export const isNotable = (part: Part): boolean =>
  part.tooLong || part.view in PARSED || hostsToShow(part).length > 0;

const AT_A_TIME = 20;

/** For values that are drawn some other way: in a diff, or as JSON. With a `caption`, each is under its path. */
export function PartFindings({ parts, caption }: { parts: Part[]; caption?: string }): ReactNode {
  const [shown, setShown] = useState(AT_A_TIME);
  const notable = parts.filter(isNotable);
  return (
    <div className="space-y-1.5 pt-1.5 empty:hidden">
      {[...notable.slice(0, shown).entries()].map(([index, part]) => (
        <div key={index} className="space-y-1">
          {caption && (
            <p className="text-muted text-xs wrap-anywhere">
              {caption}{" "}
              <code>
                <VisibleText text={formatPath(part.path) || "the arguments"} />
              </code>
            </p>
          )}
          <Findings part={part} />
        </div>
      ))}
      {notable.length > shown && (
        <ShowMore onClick={() => setShown(shown * 4)}>
          Show what is found in {plural(notable.length - shown, "more value")}
        </ShowMore>
      )}
    </div>
  );
}

/** A value in its view, with what is found in it. `data-wide` asks for the whole width of the row. */
export const PartView = memo(function PartView({ part, text }: { part: Part; text: string }): ReactNode {
  const { view, tooLong } = part;
  const findings = <Findings part={part} />;
  const language = LANGUAGES[view];
  if (language) {
    return (
      <div data-wide className="space-y-1.5 pt-1">
        {findings}
        <Source code={text} language={language} />
      </div>
    );
  }
  if ((view === "html" || view === "markdown") && !tooLong) {
    return (
      <div data-wide className="space-y-1.5 pt-1">
        {view === "markdown" && <Markdown text={text} />}
        {findings}
        <Disclosure summary="As it is written">
          <Source code={text} language={view} />
        </Disclosure>
      </div>
    );
  }
  return (
    <div className="space-y-1">
      {view === "url" && findings}
      <LongText
        text={text}
        className={view === "url" ? "font-mono text-muted text-xs leading-5" : undefined}
      />
      {view !== "url" && findings}
    </div>
  );
});
