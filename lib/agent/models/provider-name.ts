import { shortHash } from "@/lib/infra/hash";

const VALID = /^[a-zA-Z0-9_-]{1,64}$/;

/** A tool name or call id that every provider accepts. Different texts stay different. */
export function providerName(text: string): string {
  if (VALID.test(text)) return text;
  const plain = text.replace(/[^a-zA-Z0-9_-]/g, "_");
  return `${plain.slice(0, 55)}_${shortHash(text).slice(0, 8)}`;
}
