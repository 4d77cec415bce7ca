import { Download } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { Disclosure } from "@/components/ui/disclosure";
import { Pending } from "@/components/ui/pending";
import { plural } from "@/lib/domain/text";
import type { StateFile } from "@/lib/domain/timeline";

type Content = { text: string | null } | { error: { message: string } };

async function readFile(url: string, signal: AbortSignal): Promise<Content> {
  const response = await fetch(url, { signal });
  if (!response.ok) return response.json();
  const bytes = await response.arrayBuffer();
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    return { text: null };
  }
}

function FileViewer({ url, version }: { url: string; version: string }): ReactNode {
  const [content, setContent] = useState<Content>();
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    readFile(url, controller.signal)
      .catch(() => ({ error: { message: "The server did not answer." } }))
      .then((read) => controller.signal.aborted || setContent(read));
    return () => controller.abort();
  }, [url, version, attempt]);
  if (!content || "error" in content)
    return <Pending what="the file" error={content?.error} retry={() => setAttempt(attempt + 1)} />;
  return (
    <>
      {content.text === null ? (
        <p className="text-muted">This file is not text.</p>
      ) : (
        <LongText
          text={content.text || "(empty)"}
          className="rounded-lg border bg-subtle px-3 py-2 font-mono text-xs"
        />
      )}
      <a href={url} download className="link inline-flex items-center gap-1">
        <Download aria-hidden className="size-3.5" /> Download
      </a>
    </>
  );
}

/** Without a step, the files as they are now. An open file is read again when `version` changes. */
type Props = { threadId: string; stepId?: string; files: StateFile[]; version?: string };

export function FileList({ threadId, stepId = "", files, version = "" }: Props): ReactNode {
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
      <FileViewer
        url={`/api/v1/threads/${threadId}/file?${new URLSearchParams({ path, stepId })}`}
        version={version}
      />
    </Disclosure>
  ));
}
