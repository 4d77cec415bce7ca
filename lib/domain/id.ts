/** Whether the text could be one of our ids. Anything else reads as not found, without a query. */
export function isId(text: unknown): text is string {
  return typeof text === "string" && /^[\w-]{1,64}$/.test(text);
}
