import { type ReactNode, useEffect, useState } from "react";
import { Pending } from "@/components/ui/pending";
import { toBase64 } from "./to-base64";

type Content = { text: string } | { image: string | null } | { error: { message: string } };

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

export function fileUrl(threadId: string, path: string, stepId = ""): string {
  return `/api/v1/threads/${threadId}/file?${new URLSearchParams({ path, stepId })}`;
}

async function readFile(url: string, path: string, signal: AbortSignal): Promise<Content> {
  const response = await fetch(url, { signal });
  if (!response.ok) return response.json();
  const bytes = await response.arrayBuffer();
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    // A browser tells these formats apart by their first bytes.
    return { image: IMAGE.test(path) ? `data:image/png;base64,${await toBase64(new Blob([bytes]))}` : null };
  }
}

/** `children` shows a file that is text. The file is read again when `version` changes. */
type Props = { url: string; path: string; version?: string; children(text: string): ReactNode };

export function FileViewer({ url, path, version, children }: Props): ReactNode {
  const [content, setContent] = useState<Content>();
  const [attempt, setAttempt] = useState(0);
  useEffect(() => {
    const controller = new AbortController();
    readFile(url, path, controller.signal)
      .catch(() => ({ error: { message: "The server did not answer." } }))
      .then((read) => controller.signal.aborted || setContent(read));
    return () => controller.abort();
  }, [url, path, version, attempt]);
  if (!content || "error" in content)
    return <Pending what="the file" error={content?.error} retry={() => setAttempt(attempt + 1)} />;
  if ("text" in content)
    return content.text ? children(content.text) : <p className="text-muted">This file is empty.</p>;
  if (!content.image) return <p className="text-muted">This file is not text.</p>;
  return <img src={content.image} alt={path} className="rounded-lg border" />;
}
