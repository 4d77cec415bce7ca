import type { ReactNode } from "react";
import { TextDiff } from "@/components/content/json-diff";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { Notice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page-frame";
import { fileAfter } from "@/lib/domain/diff/file-after";
import type { JsonObject } from "@/lib/domain/json";
import type { FileSnapshot } from "@/lib/domain/review";
import { plural } from "@/lib/domain/text";

type Props = { files: FileSnapshot; args: JsonObject };

function Frame({ path, note, children }: { path: string; note: string; children: ReactNode }): ReactNode {
  return (
    <div className="overflow-hidden rounded-lg border">
      <div className="flex justify-between gap-3 border-b bg-subtle px-3 py-1.5 text-xs">
        <span className="min-w-0 font-mono wrap-anywhere">
          <VisibleText text={path} />
        </span>
        <span className="shrink-0 text-muted">{note}</span>
      </div>
      {children}
    </div>
  );
}

/** Whether `FileChange` has a file to compare these arguments with. */
export const isCompared = (files: FileSnapshot | null | undefined, args: JsonObject): boolean =>
  files?.kind !== "unreadable" && Boolean(files) && files?.path === args.file_path;

export function FileChange({ files, args }: Props): ReactNode {
  if (args.file_path !== files.path) {
    return <Notice tone="warn">The path was edited, so what is there now cannot be shown.</Notice>;
  }
  if (files.kind === "unreadable") {
    return (
      <Notice tone="warn">
        What is there now cannot be shown: <VisibleText text={files.reason} />
      </Notice>
    );
  }
  if (files.kind === "delete") {
    if (files.paths.length === 0) return <Notice>There are no files at this path.</Notice>;
    return (
      <Frame path={files.path} note={`Removes ${plural(files.paths.length, "file")}`}>
        <LongText
          text={files.paths.join("\n")}
          className="bg-bad-soft px-3 py-1 font-mono text-xs leading-5"
        />
      </Frame>
    );
  }
  const after = fileAfter(files.kind, files.content, args);
  if ("problem" in after) return <Notice tone="warn">{after.problem}</Notice>;
  const note =
    files.content === null ? "New file" : files.content === after.content ? "Unchanged" : "Changed";
  return (
    <Frame path={files.path} note={note}>
      <TextDiff before={files.content} after={after.content} numbered />
    </Frame>
  );
}

export function FileChanges(props: Props): ReactNode {
  return (
    <Section title="Files" aside="Compared with when it was proposed">
      <FileChange {...props} />
    </Section>
  );
}
