import { useQuery } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { LongText } from "@/components/content/long-text";
import { VisibleText } from "@/components/content/visible-text";
import { fileUrl } from "@/components/files/file-viewer";
import { queries } from "@/components/live/queries";
import { Disclosure } from "@/components/ui/disclosure";
import { ATTACHMENT_FOLDER, type AttachmentView } from "@/lib/domain/attachment";
import { formatBytes } from "@/lib/domain/text";

type Place = { threadId: string; stepId: string };

/** A larger file, or a later one, is read when someone opens it. */
const OPEN_AT_FIRST = { files: 3, bytes: 1_000_000 };

function Preview({ threadId, stepId, name }: Place & { name: string }): ReactNode {
  const path = ATTACHMENT_FOLDER + name;
  const { data, error } = useQuery(queries.file(threadId, path, stepId));
  if (!data)
    return <p className="text-muted">{error ? `No preview. ${error.message}` : "Reading the file…"}</p>;
  return (
    <>
      {"text" in data ? (
        <LongText
          text={data.text.replaceAll("\r\n", "\n") || "(empty)"}
          limit={480}
          className="rounded-lg border bg-subtle px-3 py-2 font-mono text-xs leading-5"
        />
      ) : data.image ? (
        <img src={data.image} alt={name} className="max-h-80 rounded-lg border" />
      ) : (
        <p className="text-muted">This kind of file has no preview.</p>
      )}
      <a href={fileUrl(threadId, path, stepId)} download className="link inline-flex items-center gap-1">
        <Download aria-hidden className="size-3.5" /> Download
      </a>
    </>
  );
}

/** The files of a request as they were sent, whatever the agent has done to them since. */
export default function RequestFiles({ files, ...place }: Place & { files: AttachmentView[] }): ReactNode {
  return (
    <ul aria-label="Attachments" className="mt-1">
      {files.map(({ name, bytes }, index) => (
        <li key={name}>
          <Disclosure
            startOpen={index < OPEN_AT_FIRST.files && bytes <= OPEN_AT_FIRST.bytes}
            summary={
              <>
                <span className="min-w-0 text-ink wrap-anywhere">
                  <VisibleText text={name} />
                </span>
                <span className="shrink-0 text-xs">{formatBytes(bytes)}</span>
              </>
            }
          >
            <Preview {...place} name={name} />
          </Disclosure>
        </li>
      ))}
    </ul>
  );
}
