import { errorMessage } from "../errors";
import type { Json } from "../json";
import { isExact, losesDigits } from "./read-number";

const TOKEN = /("[^"\\]*(?:\\.[^"\\]*)*")(\s*:)?|-?\d[\d.eE+-]*|[{}]/g;

/** What `JSON.parse` would lose without a word: digits of a long number, or the first of two equal keys. */
function silentLoss(text: string): string | undefined {
  const objects: Set<string>[] = [];
  for (const [token, string, isKey] of text.matchAll(TOKEN)) {
    if (token === "{") objects.push(new Set());
    else if (token === "}") objects.pop();
    else if (string && isKey) {
      const key: string = JSON.parse(string);
      if (objects.at(-1)?.has(key)) return `The key ${string} appears twice.`;
      objects.at(-1)?.add(key);
    } else if (!string && !isExact(token)) return `${token} has more digits than a number can keep.`;
  }
}

/** The first number of a valid JSON text that parsing would round. */
export function roundedToken(text: string): string | undefined {
  for (const [token] of text.matchAll(TOKEN)) if (/^-?\d/.test(token) && losesDigits(token)) return token;
}

export function readJson(text: string): { value: Json } | { problem: string } {
  try {
    const value: Json = JSON.parse(text);
    const problem = silentLoss(text);
    return problem ? { problem } : { value };
  } catch (error) {
    return { problem: `This is not valid JSON: ${errorMessage(error)}` };
  }
}
