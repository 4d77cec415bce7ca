/** Makes text fit a plain text column, by replacing NUL and lone surrogates. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\uFFFD");
}

/** One storable line of at most `length` characters. */
export function oneLine(text: string, length: number): string {
  const line = text
    .trim()
    .slice(0, length * 8)
    .replace(/\s+/g, " ");
  if (line.length <= length) return storable(line);
  return `${storable(
    line
      .slice(0, length - 1)
      .replace(/[\uD800-\uDBFF]$/, "")
      .trimEnd(),
  )}…`;
}

/** Turns `issue_refund` or `orderId` into "Issue refund" or "Order id". */
export function humanize(name: string): string {
  const words = name
    .replace(/([a-z\d])([A-Z])/g, "$1 $2")
    .replace(/[_-]+/g, " ")
    .trim()
    .toLowerCase();
  return words ? words.charAt(0).toUpperCase() + words.slice(1) : name;
}

/** The words of a search, without the punctuation around them, so that `"order #1042"` finds order 1042. */
export function searchWords(search: string): string[] {
  const words = search.split(/\s+/).map((word) => word.replace(/^["'“‘(#]+|["'”’),.;:?!]+$/g, "") || word);
  return [...new Set(words)].filter(Boolean);
}

export function plural(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** "12 bytes", "3.4 KB" or "1.2 MB". */
export function formatBytes(bytes: number): string {
  if (bytes < 1024) return plural(bytes, "byte");
  const [size, unit] = bytes < 2 ** 20 ? [bytes / 1024, "KB"] : [bytes / 2 ** 20, "MB"];
  return `${size.toLocaleString("en", { maximumFractionDigits: size < 10 ? 1 : 0 })} ${unit}`;
}
