import { diffArrays } from "diff";

export type Span = { text: string; changed: boolean };
export type DiffLine = { kind: "same" | "removed" | "added"; number: number; spans: Span[] };

type Run = { value: string[]; added?: boolean; removed?: boolean };

// Comparing costs the square of the number of edits. Past this, the middle is shown as replaced whole.
const MAX_EDITS = 400;
const MAX_WORD_DIFF_CHARACTERS = 100_000;
const WORD = /[\p{L}\p{N}\p{M}_]+|[^\S\n]+|./gsu;

function align(before: string[], after: string[]): Run[] {
  const runs = diffArrays(before, after, { maxEditLength: MAX_EDITS });
  if (runs) return runs;
  const shortest = Math.min(before.length, after.length);
  let head = 0;
  let tail = 0;
  while (head < shortest && before[head] === after[head]) head++;
  while (head + tail < shortest && before.at(-1 - tail) === after.at(-1 - tail)) tail++;
  return [
    { value: before.slice(0, head) },
    { value: before.slice(head, before.length - tail), removed: true },
    { value: after.slice(head, after.length - tail), added: true },
    { value: before.slice(before.length - tail) },
  ].filter((run) => run.value.length > 0);
}

function toLines(runs: Run[]): Span[][] {
  const lines: Span[][] = [[]];
  for (const { value, added, removed } of runs) {
    for (const [i, text] of value.join("").split("\n").entries()) {
      if (i > 0) lines.push([]);
      if (text) lines.at(-1)?.push({ text, changed: Boolean(added || removed) });
    }
  }
  return lines;
}

const plain = (lines: string[]): Span[][] => lines.map((text) => [{ text, changed: false }]);

/** The old and the new lines of one replacement, with the words that differ marked. */
function markWords(before: string[], after: string[]): [Span[][], Span[][]] {
  const [was, is] = [before.join("\n"), after.join("\n")];
  const long = was.length + is.length > MAX_WORD_DIFF_CHARACTERS;
  // In very long text, a token is up to 200 characters that end at a space.
  const tokens = (text: string): string[] => text.match(long ? /\S{1,200}\s?|\s/gu : WORD) ?? [];
  const runs = align(tokens(was), tokens(is));
  return [toLines(runs.filter((run) => !run.added)), toLines(runs.filter((run) => !run.removed))];
}

/** Every line of both texts, in reading order. Null stands for a file that does not exist. */
export function diffText(before: string | null, after: string | null): DiffLine[] {
  const runs = align(before?.split("\n") ?? [], after?.split("\n") ?? []);
  const lines: DiffLine[] = [];
  let from = 0;
  let to = 0;
  function add(kind: DiffLine["kind"], content: Span[][]): void {
    for (const spans of content) {
      if (kind !== "added") from++;
      if (kind !== "removed") to++;
      lines.push({ kind, number: kind === "removed" ? from : to, spans });
    }
  }
  for (const [i, run] of runs.entries()) {
    const next = runs[i + 1];
    if (run.removed && next?.added) {
      const [was, is] = markWords(run.value, next.value);
      add("removed", was);
      add("added", is);
    } else if (!(run.added && runs[i - 1]?.removed)) {
      add(run.added ? "added" : run.removed ? "removed" : "same", plain(run.value));
    }
  }
  return lines;
}

export type DiffBlock = { start: number; folded: boolean; lines: DiffLine[] };

/** Groups lines so that unchanged ones far from any change can be folded away. */
export function foldUnchanged(lines: DiffLine[], context = 3): DiffBlock[] {
  const blocks: DiffBlock[] = [];
  for (const [i, line] of lines.entries()) {
    const folded = lines
      .slice(Math.max(0, i - context), i + context + 1)
      .every(({ kind }) => kind === "same");
    const last = blocks.at(-1);
    if (last?.folded === folded) last.lines.push(line);
    else blocks.push({ start: i, folded, lines: [line] });
  }
  return blocks;
}
