import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { filePath, queries } from "@/components/live/queries";
import { Pending } from "@/components/ui/pending";
import { toBase64 } from "./to-base64";

type Content = { text: string } | { image: string | null };

const IMAGE = /\.(png|jpe?g|gif|webp)$/i;

export function fileUrl(threadId: string, path: string, stepId?: string): string {
  return `/api/v1${filePath(threadId, path, stepId)}`;
}

async function decode(path: string, bytes: ArrayBuffer): Promise<Content> {
  try {
    return { text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    // A browser tells these formats apart by their first bytes.
    return { image: IMAGE.test(path) ? `data:image/png;base64,${await toBase64(new Blob([bytes]))}` : null };
  }
}

/** `children` shows a file that is text. Without `stepId`, the file is as it is now. */
type Props = { threadId: string; path: string; stepId?: string; children(text: string): ReactNode };

export function FileViewer({ threadId, path, stepId, children }: Props): ReactNode {
  const file = useQuery(queries.file(threadId, path, stepId, (bytes) => decode(path, bytes)));
  const content = file.data;
  if (!content || file.error) return <Pending what="the file" query={file} />;
  if ("text" in content)
    return content.text ? children(content.text) : <p className="text-muted">This file is empty.</p>;
  if (!content.image) return <p className="text-muted">This file is not text.</p>;
  return <img src={content.image} alt={path} className="rounded-lg border" />;
}
