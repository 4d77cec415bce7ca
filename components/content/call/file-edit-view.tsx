import { type ReactNode, useState } from "react";
import type { FileEdits } from "@/lib/domain/risk/file-edits";
import { plural } from "@/lib/domain/text";
import { TextDiff } from "../json-diff";
import { ShowMore } from "../long-text";

const AT_A_TIME = 20;

/** A write or an edit as a diff, made from its arguments alone. */
export function FileEditView({
  changes,
  children,
}: Pick<FileEdits, "changes"> & { children: ReactNode }): ReactNode {
  const [shown, setShown] = useState(AT_A_TIME);
  return (
    <div data-wide className="space-y-1.5 pt-1">
      {[...changes.slice(0, shown).entries()].map(([index, { before, after }]) => (
        <div key={index} className="overflow-hidden rounded-md border">
          <p className="border-b bg-subtle px-3 py-1 text-muted text-xs">
            {before === null
              ? "Writes this text. What the file holds now is not known, and may be lost."
              : "Replaces this part. The rest of the file is not known."}
          </p>
          <TextDiff before={before} after={after} numbered={before === null} />
        </div>
      ))}
      {changes.length > shown && (
        <ShowMore onClick={() => setShown(shown * 4)}>
          Show more of the {plural(changes.length - shown, "other change")}
        </ShowMore>
      )}
      {children}
    </div>
  );
}
