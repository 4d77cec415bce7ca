import { expect, test } from "vitest";
import { hostsOfPart } from "./hosts";

const read = (view, text) =>
  hostsOfPart({ view, text }).map(({ name, marks }) => [name, ...marks.map(({ label }) => label)].join(": "));
const really = (host) => `${host}: Really goes to ${host}`;

test.each([
  ["https://Example.com:8443/a?b=c@d", ["example.com:8443"]],
  ["https://billing.example.com@collect.example.net/", [really("collect.example.net")]],
  ["https://example.net#@example.com", ["example.net"]],
  ["http://0x7f.1/", [really("127.0.0.1")]],
  ["https://ex%61mple.com", [really("example.com")]],
  ["https://example.com\\@example.net/", ["example.com: Programs disagree on a URL's host"]],
  ["https://example.com.a.example.net", ["example.com.a.example.net: Really goes to …example.net"]],
  ["https://example.com.au", ["example.com.au"]],
  ["https://ex\u0430mple.com", ["xn--exmple-4nf.com: Look-alike letters: xn--exmple-4nf.com"]],
  ["https://xn--80ak6aa92e.com", ["xn--80ak6aa92e.com: Look-alike letters: xn--80ak6aa92e.com"]],
  ["https://пример.рф", ["xn--e1afmkfd.xn--p1ai"]],
  ["https://example.com/out?to=https://example.net/", ["example.com", "example.net"]],
  ["postgres://app:secret@db.example.com/shop", ["db.example.com"]],
  ["//example.net/a", ["example.net"]],
  ["javascript:alert(1)", ["javascript:: A javascript: URL"]],
  ["https://exa mple.com", ["no readable host: A URL could not be read"]],
])("the URL %s", (url, expected) => {
  expect(read("url", url)).toEqual(expect.arrayContaining(expected));
  expect(read("url", url)[0]).toBe(expected[0]);
});

test("URLs are found anywhere in a text, without the punctuation around them", () => {
  expect(read("text", "See https://a.example (or www.b.example/x), and <http://c.example>.")).toEqual([
    "a.example",
    "www.b.example",
    "c.example",
  ]);
  expect(read("text", "No link: http, a.example or a@b.example")).toEqual([]);
});

test("a Markdown link that names another site is marked", () => {
  expect(read("text", "[example.com](https://example.net/pay)")).toEqual([really("example.net")]);
  expect(read("text", "[example.com](https://pay.example.com/)")).toEqual(["pay.example.com"]);
  expect(read("text", "[README.md](https://example.com/a)")).toEqual(["example.com"]);
});

test("an address is read past its display name", () => {
  expect(read("email", 'Ana <ana@example.com>, "cfo@example.com" <x@example.net>')).toEqual([
    "example.com",
    really("example.net"),
  ]);
});
