import { isUtf8 } from "node:buffer";

export type Reading = {
  content: Uint8Array;
  /** For a text that is not UTF-8: which encoding it was read by, or why it could not be. */
  note?: string;
};

/** A table with few accents in Windows-1252, which is far more common, is often taken for this. */
const LOOKALIKES = ["cp1250"];

/** Text becomes UTF-8 with line feeds and no mark. Other files are left as they are. */
export async function asUtf8(bytes: Uint8Array): Promise<Reading> {
  const [{ chardet }, { default: iconv }] = await Promise.all([import("jschardet"), import("iconv-lite")]);
  const found = chardet.detect(bytes, {
    encodingEra: chardet.EncodingEra.MODERN_WEB,
    excludeEncodings: LOOKALIKES,
    maxBytes: bytes.length + 1,
  });
  const encoding = found.encoding?.replace(/-sig$/i, "");
  if (!encoding) return { content: bytes };
  const unread = { content: bytes, note: `Could not be read as ${encoding}: save it as UTF-8` };
  if (!iconv.encodingExists(encoding)) return unread;
  const text = iconv.decode(Buffer.from(bytes), encoding);
  if (text.includes("\uFFFD") && !isUtf8(bytes)) return unread;
  const content = new TextEncoder().encode(text.replace(/\r\n?/g, "\n"));
  if (/^(utf-8|ascii)$/i.test(encoding)) return { content };
  return { content, note: `Read as ${encoding}${/^utf/i.test(encoding) ? "" : ", which is a guess"}` };
}
