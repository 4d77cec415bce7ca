"use client";

import clsx from "clsx";
import { lazy, type ReactNode, Suspense, useMemo, useState } from "react";
import { diffJson, type JsonChange } from "@/lib/domain/diff/diff-json";
import {
  type DiffBlock,
  type DiffLine,
  diffText,
  foldUnchanged,
  type Span,
} from "@/lib/domain/diff/diff-text";
import { toVisibleJson } from "@/lib/domain/invisible-characters";
import { formatPath, isJsonObject, type Json, nestsDeeperThan } from "@/lib/domain/json";
import { plural } from "@/lib/domain/text";
import type { CallInfo } from "./call-arguments";
import { LongText, ShowMore } from "./long-text";
import { VisibleText } from "./visible-text";

const LOOKS = {
  same: { sign: "", line: "", words: "" },
  removed: { sign: "−", line: "bg-bad-soft", words: "bg-bad-strong" },
  added: { sign: "+", line: "bg-good-soft", words: "bg-good-strong" },
};

const FIRST_LINES = 100;
const MORE_LINES = 1000;
const FIRST_BLOCKS = 20;
const EDGE = 200;

function Words({ text }: { text: string }): ReactNode {
  const [expanded, setExpanded] = useState(false);
  if (text.length <= EDGE * 4) return <VisibleText text={text} />;
  if (expanded) return <LongText text={text} limit={text.length * 40} />;
  return (
    <>
      <VisibleText text={text.slice(0, EDGE).replace(/[\uD800-\uDBFF]$/, "")} />
      <ShowMore onClick={() => setExpanded(true)}>
        Show {plural(text.length - EDGE * 2, "more character")}
      </ShowMore>
      <VisibleText text={text.slice(-EDGE).replace(/^[\uDC00-\uDFFF]/, "")} />
    </>
  );
}

function MarkedSpan({ span, kind }: { span: Span; kind: DiffLine["kind"] }): ReactNode {
  if (!span.changed) return <Words text={span.text} />;
  const Mark = kind === "added" ? "ins" : "del";
  return (
    <Mark className={clsx("rounded-sm no-underline", LOOKS[kind].words)}>
      <Words text={span.text} />
    </Mark>
  );
}

function Block({ block, numbered }: { block: DiffBlock; numbered: boolean }): ReactNode {
  const [more, setMore] = useState(0);
  const shown = more + (block.folded && block.lines.length > 2 ? 0 : FIRST_LINES);
  const rest = block.lines.length - shown;
  return (
    <>
      {block.lines.slice(0, shown).map(({ kind, number, spans }) => (
        <div key={`${kind}${number}`} data-line={kind} className={clsx("flex pr-3", LOOKS[kind].line)}>
          {numbered && <span className="w-10 shrink-0 select-none text-right text-muted">{number}</span>}
          <span className="w-6 shrink-0 select-none text-center text-muted">{LOOKS[kind].sign}</span>
          <div className="min-h-5 min-w-0 flex-1 whitespace-pre-wrap wrap-anywhere">
            {[...spans.entries()].map(([index, span]) => (
              <MarkedSpan key={index} span={span} kind={kind} />
            ))}
          </div>
        </div>
      ))}
      {rest > 0 && (
        <div className="px-2">
          <ShowMore onClick={() => setMore(more + MORE_LINES)}>
            Show {rest > MORE_LINES && `${MORE_LINES.toLocaleString("en")} of `}
            {plural(rest, block.folded ? "unchanged line" : "more line")}
          </ShowMore>
        </div>
      )}
    </>
  );
}

/** The newline that ends a text starts no line of its own, unless it is what changed. */
function linesOf(before: string | null, after: string | null): DiffLine[] {
  const allEnd = [before, after].every((text) => text === null || text.endsWith("\n"));
  const trim = (text: string | null): string | null => (allEnd && text ? text.slice(0, -1) : text);
  return diffText(trim(before), trim(after));
}

type TextDiffProps = { before: string | null; after: string | null; numbered?: boolean };

/** A line diff with the changed words marked and the unchanged parts folded. */
export function TextDiff({ before, after, numbered = false }: TextDiffProps): ReactNode {
  const blocks = useMemo(() => foldUnchanged(linesOf(before, after)), [before, after]);
  const [all, setAll] = useState(false);
  const rest = all ? [] : blocks.slice(FIRST_BLOCKS).filter((block) => !block.folded);
  return (
    <div className="font-mono text-xs leading-5">
      {(rest.length > 0 ? blocks.slice(0, FIRST_BLOCKS) : blocks).map((block) => (
        <Block key={block.start} block={block} numbered={numbered} />
      ))}
      {rest.length > 0 && (
        <div className="px-2">
          <ShowMore onClick={() => setAll(true)}>Show {plural(rest.length, "more change")}</ShowMore>
        </div>
      )}
    </div>
  );
}

const CHANGES_AT_A_TIME = 50;
const ONE_WORD = /^\S{1,24}$/;

const asJson = (value: Json | undefined): string | null =>
  value === undefined ? null : toVisibleJson(value, nestsDeeperThan(value, 10) ? 0 : 2);

function Change({ change: { path, before, after } }: { change: JsonChange }): ReactNode {
  // Anything but text against text is compared as JSON, so that 90 and "90" differ.
  const bothText = typeof before === "string" && typeof after === "string";
  const [was, is] = bothText ? [before, after] : [asJson(before), asJson(after)];
  if (path.length > 0 && was && is && ONE_WORD.test(was) && ONE_WORD.test(is)) {
    return (
      <li className="grid grid-cols-[minmax(0,1fr)_minmax(0,3fr)] items-baseline gap-3 px-3 py-2 font-mono text-xs leading-5 wrap-anywhere max-sm:grid-cols-2">
        <span className="text-muted">
          <VisibleText text={formatPath(path)} />
        </span>
        <span className="flex flex-wrap items-baseline gap-x-2">
          <del className="rounded-sm bg-bad-strong px-1 no-underline">
            <VisibleText text={was} />
          </del>
          <span className="text-muted">→</span>
          <ins className="rounded-sm bg-good-strong px-1 no-underline">
            <VisibleText text={is} />
          </ins>
        </span>
      </li>
    );
  }
  return (
    <li>
      {path.length > 0 && (
        <div className="flex justify-between gap-2 bg-subtle px-3 py-1 text-muted text-xs">
          <span className="min-w-0 font-mono wrap-anywhere">
            <VisibleText text={formatPath(path)} />
          </span>
          {before === undefined ? "added" : after === undefined ? "removed" : null}
        </div>
      )}
      <TextDiff before={was} after={is} />
    </li>
  );
}

const ChangeFindings = lazy(() => import("./call/change-findings"));

const mayHoldText = ({ after }: JsonChange): boolean => Boolean(after) && /string|object/.test(typeof after);

/** Give the `call` where the values are its arguments, so that its tool, rules and schema choose their views too. */
type JsonDiffProps = { before: Json; after: Json; same: string; call?: CallInfo };

/** Each value that differs, under its path, and then what the new ones would do. */
export function JsonDiff({ before, after, same, call }: JsonDiffProps): ReactNode {
  const changes = useMemo(() => diffJson(before, after), [before, after]);
  const [shown, setShown] = useState(CHANGES_AT_A_TIME);
  if (changes.length === 0) {
    return <p className="rounded-lg border border-dashed px-3 py-2 text-muted">{same}</p>;
  }
  return (
    <ul className="divide-y overflow-hidden rounded-lg border">
      {[...changes.slice(0, shown).entries()].map(([index, change]) => (
        <Change key={index} change={change} />
      ))}
      {changes.length > shown && (
        <li className="px-2">
          <ShowMore onClick={() => setShown(shown * 4)}>
            Show more of the {plural(changes.length - shown, "other change")}
          </ShowMore>
        </li>
      )}
      {isJsonObject(after) && changes.some(mayHoldText) && (
        <Suspense>
          <ChangeFindings call={call} after={after} changes={changes} />
        </Suspense>
      )}
    </ul>
  );
}
