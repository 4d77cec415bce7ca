import { createElement } from "react";
import { renderToStaticMarkup } from "react-dom/server";
import { expect, test } from "vitest";
import { isCheapToParse } from "./is-cheap-to-parse";
import ParsedMarkdown from "./parsed-markdown";

const render = (text) => renderToStaticMarkup(createElement(ParsedMarkdown, { text }));

test.each([
  [
    "**a** _b_ ~~c~~ `<d> &amp;`",
    "<strong>a</strong> <em>b</em> <del>c</del> <code>&lt;d&gt; &amp;amp;</code>",
  ],
  ["1 < 2 &amp; \\*3\\*", "<p>1 &lt; 2 &amp; *3*</p>"],
  ["3. a\n   - [x] b", '<ol start="3"><li>a<ul><li>☑ b</li></ul></li></ol>'],
  ["| a |\n|--:|\n| *1* |", '<td style="text-align:right"><em>1</em></td>'],
  ["```sql\nSELECT 1", "<pre><code>SELECT 1</code></pre>"],
  ["a <b onclick=x>b</b>", "<p>a &lt;b onclick=x&gt;b&lt;/b&gt;</p>"],
  ["[a](JaVaScRiPt:x) [b](/inbox) [c](data:text/html,x)", "<p>a b c</p>"],
  ["![a][1]\n\n[1]: https://example.com/x.png", "[Image not loaded: a]"],
])("%j is shown as written or as plain elements", (text, html) => {
  expect(render(text)).toContain(html);
});

test("text that would stall the parser is kept from it, and a long table is not", () => {
  const table = (columns, rows) => `${"|a".repeat(columns)}\n${"|-".repeat(columns)}\n${"a\n".repeat(rows)}`;
  expect(isCheapToParse(table(10, 500))).toBe(true);
  expect([table(3000, 8000), ">".repeat(5000), "*a ".repeat(5000)].map(isCheapToParse)).toEqual([
    false,
    false,
    false,
  ]);
});
