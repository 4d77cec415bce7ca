import { expect, test } from "vitest";
import { asUtf8 } from "./text-encoding";

const TEXT = "item,price\n“Café” crème,€4\n";
const utf16 = (text) => Buffer.from(text, "utf16le");
const windows1252 = (text) =>
  Buffer.from(text.replace("“", "\x93").replace("”", "\x94").replace("€", "\x80"), "latin1");

const WAYS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a BOM": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16LE": utf16,
  "UTF-16LE with a BOM": (text) => utf16(`\ufeff${text}`),
  "UTF-16BE": (text) => utf16(text).swap16(),
  "UTF-16BE with a BOM": (text) => utf16(`\ufeff${text}`).swap16(),
  "Windows-1252": windows1252,
};

test.each(Object.entries(WAYS))("%s gives the same text with any line ends", (_name, save) => {
  for (const end of ["\n", "\r\n", "\r"])
    expect(Buffer.from(asUtf8(save(TEXT.replaceAll("\n", end))))).toEqual(Buffer.from(TEXT));
});

test("a file that is not text keeps its bytes", () => {
  const png = Buffer.from("89504e470d0a1a0a0000000d49484452", "hex");
  for (const file of [png, Buffer.from("%PDF-1.4\r\n1 0 obj\r\n"), Buffer.alloc(9)])
    expect(asUtf8(file)).toBe(file);
});
