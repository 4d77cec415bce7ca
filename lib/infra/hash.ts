import { createHash, randomBytes } from "node:crypto";

export function sha256(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}

/** 132 bits of the parts' sha256, safe in a URL. */
export function shortHash(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 22);
}

/** 96 random bits. Short, since every checkpoint row repeats its thread's id. */
export function newId(): string {
  return randomBytes(12).toString("hex");
}
