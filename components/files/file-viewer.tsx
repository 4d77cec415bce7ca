import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { filePath, queries } from "@/components/live/queries";
import { Disclosure } from "@/components/ui/disclosure";
import { Pending } from "@/components/ui/notice";
import { plural } from "@/lib/domain/text";
import type { StateFile } from "@/lib/domain/timeline";

type FileListProps = { threadId: string; stepId: string; files: StateFile[] };

/** The files just after a step, each exactly as it is written. */
export function FileList({ threadId, stepId, files }: FileListProps): ReactNode {
  return files.map(({ path, bytes }) => (
    <Disclosure
      key={path}
      summary={
        <>
          <code className="truncate text-ink text-xs">
            <VisibleText text={path} />
          </code>
          <span className="ml-auto shrink-0 text-xs">{plural(bytes, "byte")}</span>
        </>
      }
    >
      <FileViewer threadId={threadId} path={path} stepId={stepId}>
        {(text) => (
          <LongText text={text} className="rounded-lg border bg-subtle px-3 py-2 font-mono text-xs" />
        )}
      </FileViewer>
      <a href={fileUrl(threadId, path, stepId)} download className="link inline-flex items-center gap-1">
        <Download aria-hidden className="size-3.5" /> Download
      </a>
    </Disclosure>
  ));
}

export function fileUrl(threadId: string, path: string, stepId?: string): string {
  return `/api/v1${filePath(threadId, path, stepId)}`;
}

/** `children` shows a file that is text. Without `stepId`, the file is as it is now. */
type Props = { threadId: string; path: string; stepId?: string; children(text: string): ReactNode };

export function FileViewer({ threadId, path, stepId, children }: Props): ReactNode {
  const file = useQuery(queries.file(threadId, path, stepId));
  const content = file.data;
  if (!content || file.error) return <Pending what="the file" query={file} />;
  if ("text" in content)
    return content.text ? children(content.text) : <p className="text-muted">This file is empty.</p>;
  if (!content.image) return <p className="text-muted">This file is not text.</p>;
  return <img src={content.image} alt={path} className="rounded-lg border" />;
}
