import { expect, test } from "vitest";
import { spellInvisible, toVisibleJson } from "./invisible-characters";

test("characters that draw nothing, or turn text round, are spelt out", () => {
  expect(spellInvisible("a\u200bb\u202ec\u00a0\u3164\u{e0041}\0\ud800")).toBe(
    "a⟨U+200B⟩b⟨U+202E⟩c⟨U+00A0⟩⟨U+3164⟩⟨U+E0041⟩⟨U+0000⟩⟨U+D800⟩",
  );
});

test("ordinary text in any script is left alone", () => {
  const text = "Café\tשלום 你好 😀\nend";
  expect(spellInvisible(text)).toBe(text);
});

test("visible JSON is plain to read and parses to the same value", () => {
  const value = { "k\u200d": "\u202e\u{e0041}\n" };
  expect(toVisibleJson(value, 0)).toBe('{"k\\u200d":"\\u202e\\udb40\\udc41\\n"}');
  expect(JSON.parse(toVisibleJson(value))).toEqual(value);
});
