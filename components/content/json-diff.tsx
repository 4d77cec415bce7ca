"use client";

import { type ReactNode, useMemo, useState } from "react";
import { diffJson, type JsonChange } from "@/lib/domain/diff/diff-json";
import { toVisibleJson } from "@/lib/domain/invisible-characters";
import { type Json, nestsDeeperThan } from "@/lib/domain/json";
import { formatPath } from "@/lib/domain/json-path";
import { plural } from "@/lib/domain/text";
import { ShowMore } from "./show-more";
import { TextDiff } from "./text-diff";
import { VisibleText } from "./visible-text";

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

/** Each value that differs, under its path. */
export function JsonDiff({ before, after, same }: { before: Json; after: Json; same: string }): ReactNode {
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
    </ul>
  );
}
