/** What text does not hold. Tabs, line ends, form feeds, colour codes and an old end-of-file mark are text. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: it looks for them
const CONTROL = /[\x00-\x08\x0e-\x19]/;

function decode(bytes: Uint8Array, encoding: string): string | undefined {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    // Unless it streams, Node.js 20 reads Windows-1252 as Latin-1, which has no € or curly quotes.
    return decoder.decode(bytes, { stream: true }) + decoder.decode();
  } catch {
    return undefined;
  }
}

/** By its byte order mark, or else by which half of each pair is more often zero, as in spaces and digits. */
function utf16Order(bytes: Uint8Array): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  if (!bytes.includes(0)) return undefined;
  const lean = bytes.reduce((sum, byte, i) => sum + (byte !== 0 ? 0 : i % 2 === 1 ? 1 : -1), 0);
  return lean > 0 ? "utf-16le" : "utf-16be";
}

/** Text in UTF-8, UTF-16 or Windows-1252 becomes UTF-8 with line feeds and no mark. Other files are left as they are. */
export function asUtf8(bytes: Uint8Array): Uint8Array {
  const order = utf16Order(bytes);
  const text = order ? decode(bytes, order) : (decode(bytes, "utf-8") ?? decode(bytes, "windows-1252"));
  // A PDF can be all printable, but it counts its own bytes.
  if (text === undefined || CONTROL.test(text) || text.startsWith("%PDF-")) return bytes;
  return new TextEncoder().encode(text.replace(/\r\n?/g, "\n"));
}
