// Controls, format characters (the bidirectional ones among them), whatever Unicode lets a font leave
// undrawn, lone surrogates, the blank Braille cell, and every space but the plain one.
const INVISIBLE = /(?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const NAMES: Record<string, string> = {
  "U+0000": "null",
  "U+000D": "carriage return",
  "U+001B": "escape",
  "U+00A0": "no-break space",
  "U+00AD": "soft hyphen",
  "U+200B": "zero-width space",
  "U+200C": "zero-width non-joiner",
  "U+200D": "zero-width joiner",
  "U+200E": "left-to-right mark",
  "U+200F": "right-to-left mark",
  "U+202A": "left-to-right embedding",
  "U+202B": "right-to-left embedding",
  "U+202C": "end of a direction change",
  "U+202D": "left-to-right override",
  "U+202E": "right-to-left override",
  "U+2060": "word joiner",
  "U+2066": "left-to-right isolate",
  "U+2067": "right-to-left isolate",
  "U+2068": "direction isolate",
  "U+2069": "end of an isolate",
  "U+FE0F": "emoji selector",
  "U+FEFF": "byte order mark",
};

export type TextPart = { offset: number; text: string; invisible?: { code: string; name: string } };

function codeOf(character: string): string {
  return `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;
}

/** Cuts text into visible runs and single invisible characters. */
export function splitInvisible(text: string): TextPart[] {
  const parts: TextPart[] = [];
  let offset = 0;
  for (const { 0: character, index } of text.matchAll(INVISIBLE)) {
    if (index > offset) parts.push({ offset, text: text.slice(offset, index) });
    const code = codeOf(character);
    parts.push({ offset: index, text: character, invisible: { code, name: NAMES[code] ?? "invisible" } });
    offset = index + character.length;
  }
  if (offset < text.length) parts.push({ offset, text: text.slice(offset) });
  return parts;
}

/** For places that take only a string. */
export function spellInvisible(text: string): string {
  return text.replace(INVISIBLE, (character) => `⟨${codeOf(character)}⟩`);
}

/** Indented JSON in which every invisible character is an escape. It parses to the same value. */
export function toVisibleJson(value: unknown, indent = 2): string {
  return JSON.stringify(value, null, indent).replace(INVISIBLE, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
}

// Of those, the ones that ordinary writing has no use for. Line ends, no-break spaces, the joiners of emoji
// and of Persian, and the direction marks of Hebrew and Arabic are not among them.
const HIDDEN =
  /(?![\t\n]|\r\n)[\p{Cc}\p{Cs}\u115f\u1160\u200b\u2028-\u202e\u2060-\u206f\u3164\uffa0\ufff9-\ufffb]|(?<!^)\ufeff|(?<!\u{1f3f4}[\u{e0061}-\u{e007a}]{0,6})[\u{e0000}-\u{e007f}]|(?<=[a-zA-Z]|(?:(?![\u{e0061}-\u{e007a}])\p{DI}){2})\p{DI}|(?<=[!-~])\p{DI}(?=[!-~])/gu;

const NOT_ASCII = /[^\t\n -~]/;

export const hasHidden = (text: string): boolean => NOT_ASCII.test(text) && text.search(HIDDEN) >= 0;

/** For prose, where only what could mislead is spelt out. */
export function spellHidden(text: string): string {
  return NOT_ASCII.test(text) ? text.replace(HIDDEN, (character) => `⟨${codeOf(character)}⟩`) : text;
}
