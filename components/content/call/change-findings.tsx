import { type ReactNode, useMemo } from "react";
import type { JsonChange } from "@/lib/domain/diff/diff-json";
import { type JsonObject, startsWithPath } from "@/lib/domain/json";
import { layoutOf } from "@/lib/domain/risk/choose-view";
import type { CallInfo } from "../call-arguments";
import { isNotable, PartFindings } from "./part-view";

type Props = { call: CallInfo | undefined; after: JsonObject; changes: JsonChange[] };

/** Under a diff, what the changed values would now do. */
export default function ChangeFindings({
  call: { tool, show } = { tool: "" },
  after,
  changes,
}: Props): ReactNode {
  const parts = useMemo(() => {
    // A command's arguments may be listed beside it.
    const paths = changes.slice(0, 200).map(({ path }) => path);
    const isChanged = (path: JsonChange["path"], isCommand: boolean): boolean =>
      paths.some(
        (changed) =>
          startsWithPath(path, changed) ||
          startsWithPath(changed, path) ||
          (isCommand && ["args", "arguments"].some((key) => startsWithPath(changed, path.with(-1, key)))),
      );
    return layoutOf({ tool, args: after, show: show ?? {} }).parts.filter(({ path, view }) =>
      isChanged(path, view === "shell"),
    );
  }, [tool, show, after, changes]);
  return (
    parts.some(isNotable) && (
      <li className="px-3 pb-2">
        <PartFindings caption="Now in" parts={parts} />
      </li>
    )
  );
}
