import { toVisibleJson } from "../invisible-characters";
import { isJsonObject, type Json, type JsonObject, type JsonPath, setAt, startsWithPath } from "../json";
import { readJson } from "./read-json";
import { readNumber } from "./read-number";

/** Text as it was typed into a number or JSON field. While it has a problem, the value behind it is stale. */
export type Typed = { path: JsonPath; text: string; json?: true; problem?: string };

export type FormState = { value: JsonObject; typed: Typed[] };

export function startForm(value: JsonObject): FormState {
  return { value, typed: [] };
}

export function hasProblems(form: FormState): boolean {
  return form.typed.some(({ problem }) => problem);
}

/** Sets a value, or with `undefined` removes it. What was typed into later items of a list moves with them. */
export function setValue(form: FormState, path: JsonPath, value: Json | undefined): FormState {
  const depth = path.length - 1;
  const removed = value === undefined ? path[depth] : undefined;
  const typed = form.typed
    // Text typed for an enclosing value no longer spells it.
    .filter((entry) => !startsWithPath(entry.path, path) && !startsWithPath(path, entry.path))
    .map((entry) => {
      const index = entry.path[depth];
      const follows = typeof removed === "number" && typeof index === "number" && index > removed;
      if (!follows || !startsWithPath(entry.path, path.slice(0, depth))) return entry;
      return { ...entry, path: entry.path.with(depth, index - 1) };
    });
  return { value: setAt(form.value, path, value) as JsonObject, typed };
}

function withText(form: FormState, entry: Typed): FormState {
  return { ...form, typed: [...form.typed.filter(({ path }) => !startsWithPath(path, entry.path)), entry] };
}

export function typeNumber(form: FormState, path: JsonPath, text: string, integer: boolean): FormState {
  const reading = readNumber(text);
  if (reading.kind === "invalid") return withText(form, { path, text, problem: reading.problem });
  if (reading.kind === "ambiguous") {
    return withText(form, {
      path,
      text,
      problem: `“${text.trim()}” can be read two ways. Which do you mean?`,
    });
  }
  if (integer && !Number.isInteger(reading.value)) {
    return withText(form, { path, text, problem: "Enter a whole number." });
  }
  return withText(setValue(form, path, reading.value), { path, text });
}

export function typeJson(form: FormState, path: JsonPath, text: string): FormState {
  const reading = readJson(text);
  if ("problem" in reading) return withText(form, { path, text, json: true, problem: reading.problem });
  if (path.length === 0 && !isJsonObject(reading.value)) {
    return withText(form, {
      path,
      text,
      json: true,
      problem: "The arguments must be an object, in curly braces.",
    });
  }
  return withText(setValue(form, path, reading.value), { path, text, json: true });
}

export function typedAt(form: FormState, path: JsonPath): Typed | undefined {
  return form.typed.find((entry) => entry.path.length === path.length && startsWithPath(entry.path, path));
}

export function jsonTextAt(form: FormState, path: JsonPath, value: Json): string {
  return typedAt(form, path)?.text ?? toVisibleJson(value);
}

/** A text area turns every line break into a line feed. Text that used CRLF throughout gets it back. */
export function keepLineBreaks(original: string, edited: string): string {
  const usedCrlf = original.includes("\r\n") && !/(?<!\r)\n/.test(original);
  return usedCrlf ? edited.replace(/\r?\n/g, "\r\n") : edited;
}
