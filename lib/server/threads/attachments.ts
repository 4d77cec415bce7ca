import { z } from "zod";
import type { Attachment } from "@/lib/agent/run/run-contract";
import { type AttachmentView, pastAttachmentLimit } from "@/lib/domain/attachment";
import type { Transaction } from "@/lib/infra/database";

export function attachmentViews(attachments: Attachment[]): AttachmentView[] {
  return attachments.map(({ name, content }) => ({ name, bytes: content.length }));
}

const nameSchema = z
  .string()
  .refine(
    (name) => /^(?!\.\.?$)[^/\\\p{Cc}\p{Cs}]+$/u.test(name) && Buffer.byteLength(name) <= 255,
    "Give a file's name, without a folder and in at most 255 bytes",
  );

const isBase64 = (data: string): boolean => data.length % 4 === 0 && /^[A-Za-z\d+/]*={0,2}$/.test(data);

export const attachmentsSchema = z
  .array(z.object({ name: nameSchema, data: z.string().refine(isBase64, "Give the content as base64") }))
  .superRefine((files, context) => {
    const sizes = files.map(({ name, data }) => ({ name, bytes: Buffer.byteLength(data, "base64") }));
    const message = pastAttachmentLimit(sizes);
    if (message) context.addIssue({ code: "custom", message, params: { tooLarge: true } });
    else if (new Set(files.map(({ name }) => name)).size < files.length)
      context.addIssue({ code: "custom", message: "Give each file a name of its own" });
  })
  .default([]);

export function decodeAttachments(files: z.output<typeof attachmentsSchema>): Attachment[] {
  return files.map(({ name, data }) => ({ name, content: Buffer.from(data, "base64") }));
}

/** A step has the same id in every thread that inherits it, so a fork finds them too. */
export function readAttachments(tx: Transaction, stepId: string): Promise<Attachment[]> {
  const select = { name: true, content: true };
  return tx.attachment.findMany({ where: { stepId }, select, orderBy: { name: "asc" } });
}
