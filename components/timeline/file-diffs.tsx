import type { ReactNode } from "react";
import { TextDiff } from "@/components/content/json-diff";
import { VisibleText } from "@/components/content/visible-text";
import { Disclosure } from "@/components/ui/disclosure";
import type { FileChange } from "@/lib/domain/timeline";

const OPEN_AT_FIRST = 3;

type Props = { changes: FileChange[]; words: { added: string; removed: string } };

export function FileDiffs({ changes, words }: Props): ReactNode {
  return changes.map(({ path, before, after }, index) => (
    <Disclosure
      key={path}
      startOpen={index < OPEN_AT_FIRST}
      summary={
        <>
          <code className="truncate text-ink text-xs">
            <VisibleText text={path} />
          </code>
          <span className="shrink-0 text-xs">
            {before === null ? words.added : after === null && words.removed}
          </span>
        </>
      }
    >
      <div className="overflow-hidden rounded-lg border">
        <TextDiff before={before} after={after} numbered />
      </div>
    </Disclosure>
  ));
}
