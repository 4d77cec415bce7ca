import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { asUtf8 } from "./text-encoding";

const FRENCH = "item,price\n“Café” crème,€4\n";

test.each([
  [FRENCH, "utf8", false, undefined],
  [FRENCH, "utf8", true, undefined],
  ["It is the thing that is in the café.\n", "utf8", false, undefined],
  [FRENCH, "utf16le", false, "Read as utf-16-le"],
  [FRENCH, "utf16le", true, "Read as UTF-16"],
  [FRENCH, "utf16be", false, "Read as utf-16-be"],
  [FRENCH, "utf16be", true, "Read as UTF-16"],
  [FRENCH, "windows-1252", false, "Read as Windows-1252, which is a guess"],
  ["café,€4\n", "windows-1252", false, "Read as Windows-1252, which is a guess"],
  ["品名,価格\nりんご,120\nみかん,80\n", "shift_jis", false, "Read as CP932, which is a guess"],
  ["товар,цена\nяблоко,120\nмолоко,80\n", "windows-1251", false, "Read as Windows-1251, which is a guess"],
])("%j in %s (mark: %s) gives the same text with any line ends", async (text, encoding, addBOM, note) => {
  for (const end of ["\n", "\r\n", "\r"]) {
    const read = await asUtf8(iconv.encode(text.replaceAll("\n", end), encoding, { addBOM }));
    expect([Buffer.from(read.content).toString(), read.note]).toEqual([text, note]);
  }
});

test("a file that is not text keeps its bytes", async () => {
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  for (const content of [png, Buffer.from("%PDF-1.4\r\n1 0 obj\r\n"), Buffer.alloc(9)])
    expect(await asUtf8(content)).toEqual({ content });
});

test.each([
  ["ISO-2022-JP", Buffer.from("\x1b$B$j$s$4\x1b(B,120\n")],
  ["utf-8", Buffer.concat([Buffer.from("\ufeffcaf"), Buffer.from([0xe9, 10])])],
])("text that cannot be read as %s keeps its bytes, and says so", async (encoding, content) => {
  expect(await asUtf8(content)).toEqual({
    content,
    note: `Could not be read as ${encoding}: save it as UTF-8`,
  });
});
