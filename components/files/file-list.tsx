import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { Disclosure } from "@/components/ui/disclosure";
import { plural } from "@/lib/domain/text";
import type { StateFile } from "@/lib/domain/timeline";
import { FileViewer, fileUrl } from "./file-viewer";

type Props = { threadId: string; stepId: string; files: StateFile[] };

/** The files just after a step, each exactly as it is written. */
export function FileList({ threadId, stepId, files }: Props): ReactNode {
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
