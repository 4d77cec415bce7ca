export const ATTACHMENT_LIMITS = { files: 10, megabytes: 5 } as const;

export const ATTACHMENT_FOLDER = "/attachments/";

/** A file that goes with a message. `data` is base64. */
export type AttachmentInput = { name: string; data: string };

/** `note` says how a text that was not UTF-8 was read. */
export type AttachmentView = { name: string; bytes: number; note?: string };

/** Says which limit the files of one message are past, if any. */
export function pastAttachmentLimit(files: AttachmentView[]): string | undefined {
  const { files: count, megabytes } = ATTACHMENT_LIMITS;
  if (files.length > count) return `Attach at most ${count} files at a time`;
  const bytes = files.reduce((sum, file) => sum + file.bytes, 0);
  if (bytes > megabytes * 1024 * 1024) return `Attach at most ${megabytes} MB at a time`;
}
