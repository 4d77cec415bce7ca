import { type ReactNode, useMemo } from "react";
import { isJsonObject, type JsonPath, samePath, startsWithPath } from "@/lib/domain/json";
import { headerRank, type Layout, layoutOf } from "@/lib/domain/risk/choose-view";
import { fileEdits } from "@/lib/domain/risk/file-edits";
import type { CallArgumentsProps } from "../call-arguments";
import { JsonText, ValueView, type Views } from "../value-view";
import { FileEditView } from "./file-edit-view";
import { PartFindings, PartView } from "./part-view";
import { ServerClaims } from "./server-claims";

function viewsOf({ parts, wholes }: Layout, compared: boolean): Views {
  const byPath = new Map(parts.map((part) => [JSON.stringify(part.path), part]));
  const wholeAt = (path: JsonPath): Layout["wholes"][number] | undefined =>
    wholes.find((whole) => samePath(whole.path, path));

  function editsAt(path: JsonPath): ReturnType<typeof fileEdits> {
    const whole = wholeAt(path);
    return !compared && whole?.view === "file" && isJsonObject(whole.value)
      ? fileEdits(whole.value)
      : undefined;
  }

  const inside = (path: JsonPath): ReactNode => (
    <PartFindings
      caption="In"
      parts={parts.filter((part) => part.path.length > 0 && startsWithPath(part.path, path))}
    />
  );

  return {
    inside,
    arrange(path, properties) {
      if (wholeAt(path)?.view === "email")
        return properties.toSorted((a, b) => headerRank(a.key) - headerRank(b.key));
      const [first, ...others] = editsAt(path)?.keys ?? [];
      return properties
        .filter(({ key }) => !others.includes(key))
        .map((one) => (one.key === first ? { ...one, shape: { ...one.shape, title: "Change" } } : one));
    },
    draw(path, value) {
      if (path.length === 0) return;
      const parent = path.slice(0, -1);
      const edits = editsAt(parent);
      if (edits && edits.keys[0] === path.at(-1)) {
        const written = parts.filter((part) =>
          edits.keys.some((key) => startsWithPath(part.path, [...parent, key])),
        );
        return (
          <FileEditView changes={edits.changes}>
            <PartFindings parts={written} />
          </FileEditView>
        );
      }
      if (wholeAt(path)?.view === "json") {
        return (
          <>
            <JsonText value={value} />
            {inside(path)}
          </>
        );
      }
      const part = byPath.get(JSON.stringify(path));
      if (part?.text.trim())
        return <PartView part={part} text={typeof value === "string" ? value : part.text} />;
    },
  };
}

export default function CallView({
  call,
  args,
  shape,
  dense,
  compared = false,
}: CallArgumentsProps): ReactNode {
  const { tool, show, mcp } = call;
  const layout = useMemo(() => layoutOf({ tool, args, show: show ?? {} }), [tool, args, show]);
  const views = useMemo(() => viewsOf(layout, compared), [layout, compared]);
  return (
    <div className="space-y-2">
      <ValueView value={args} shape={shape} dense={dense} views={views} />
      <PartFindings parts={layout.parts.filter(({ path }) => path.length === 0)} />
      {mcp && <ServerClaims {...mcp} />}
    </div>
  );
}
