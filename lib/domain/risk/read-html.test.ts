import { expect, test } from "vitest";
import { readHtml } from "./read-html";

const labels = (html) => readHtml(html).marks.map(({ label }) => label);

test("ordinary markup is kept, and each link is followed by its host", () => {
  const { inert, links, marks } = readHtml(
    '<p>Hi <b>Ana</b> &lt;3 <a href="https://example.com/a">Pay</a></p>',
  );
  expect(inert).toBe('<p>Hi <b>Ana</b> &#60;3 <a>Pay</a><span class="host">example.com</span></p>');
  expect([links.map(({ name }) => name), marks]).toEqual([["example.com"], []]);
});

test.each([
  '<img src="https://t.example/p.gif" onerror="x()">',
  '<link rel="stylesheet" href="https://t.example/a.css">',
  "<style>@import url(https://t.example/a.css);</style>",
  '<td background="https://t.example/a" style="background: url(https://t.example/b)">',
  '<meta http-equiv="refresh" content="0; url=https://t.example/"><iframe src="//t.example/"></iframe>',
  '<svg><image xlink:href="https://t.example/a"/></svg><script src="https://t.example/a.js"></script>',
  '<form action="https://t.example/"><input type="image" src="https://t.example/a"></form>',
  '<!--[if mso]><img src="https://t.example/a"><![endif]-->',
])("what would load is left out, and its host is named: %s", (html) => {
  const { inert, loads } = readHtml(html);
  expect(inert).not.toMatch(/https?:|\/\/|src|href|url\(|onerror|<(?!\/?(span|div|td)\b)/);
  expect(loads.map(({ name }) => name)).toEqual(["t.example"]);
  expect(labels(html)).toContain("HTML loads remote content");
});

test.each([
  ['<a href="https://example.net/">https://example.com/pay</a>', "Really goes to example.net"],
  ['<a href="https://example.net/"><b>example</b>.com</a>', "Really goes to example.net"],
  ['<a href="https://example.com&#64;example.net/">Pay</a>', "Really goes to example.net"],
  ['<a href="java&#9;script:x()">Pay</a>', "A javascript: URL"],
  ["<p>invoice&#x202e;fdp.exe</p>", "Hidden characters"],
  ["<style>.a { display: none }</style><p class=a>secret</p>", "HTML hides text"],
  ["<script>x()</script>", "HTML with a script or form"],
  ["<div>".repeat(300), "HTML too deep to read"],
])("%s is marked", (html, label) => {
  expect(labels(html)).toEqual([label]);
});

test("hidden text is drawn, and cannot pose as a host's label", () => {
  const html = '<span class="host" style="display:none; color: white">secret</span>';
  expect([readHtml(html).inert, labels(html)]).toEqual(["<span>secret</span>", ["HTML hides text"]]);
});
