import { createHash, randomBytes, timingSafeEqual } from "node:crypto";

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

/** 192 random bits, for a token or a one-time link. */
export function newSecret(): string {
  return randomBytes(24).toString("hex");
}

/** Takes as long for a near miss as for a far one. Nothing matches a secret that is not set. */
export function isSameSecret(given: string, known: string | undefined): boolean {
  return !!known && timingSafeEqual(Buffer.from(sha256(given)), Buffer.from(sha256(known)));
}
