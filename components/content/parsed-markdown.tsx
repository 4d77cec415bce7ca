import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { Fragment, type ReactNode } from "react";
import { spellHidden } from "@/lib/domain/invisible-characters";
import { CodeBlock } from "./code-block";

const SAFE_LINK = /^(https?:\/\/|mailto:)/i;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'", nbsp: "\u00a0" };

const decode = (text: string): string =>
  text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (_, name) => ENTITIES[name] ?? "");

function each<T>(items: T[], render: (item: T) => ReactNode): ReactNode {
  return [...items.entries()].map(([index, item]) => <Fragment key={index}>{render(item)}</Fragment>);
}

const all = (tokens: Token[]): ReactNode => each(tokens as MarkedToken[], one);

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (Cell: "th" | "td", cells: Tokens.TableCell[]): ReactNode => (
    <tr>
      {each(cells, ({ tokens, align }) => (
        <Cell style={{ textAlign: align ?? undefined }}>{all(tokens)}</Cell>
      ))}
    </tr>
  );
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll a wide table
    <div tabIndex={0} className="overflow-x-auto">
      <table>
        <thead>{row("th", header)}</thead>
        <tbody>{each(rows, (cells) => row("td", cells))}</tbody>
      </table>
    </div>
  );
}

function one(token: MarkedToken): ReactNode {
  switch (token.type) {
    case "text":
      return token.tokens ? all(token.tokens) : decode(token.text);
    case "escape":
      return token.text;
    case "paragraph":
      return <p>{all(token.tokens)}</p>;
    case "blockquote":
    case "strong":
    case "em":
    case "del":
      return <token.type>{all(token.tokens)}</token.type>;
    case "br":
    case "hr":
      return <token.type />;
    case "heading": {
      // The page's own headings stay above a reply's.
      const Heading = token.depth <= 2 ? "h3" : "h4";
      return <Heading>{all(token.tokens)}</Heading>;
    }
    case "codespan":
      return <code>{token.text}</code>;
    case "code":
      return <CodeBlock code={token.text} language={token.lang} />;
    case "list":
      return token.ordered ? (
        <ol start={Number(token.start)}>{all(token.items)}</ol>
      ) : (
        <ul>{all(token.items)}</ul>
      );
    case "list_item":
      return <li>{all(token.tokens)}</li>;
    case "checkbox":
      return token.checked ? "☑ " : "☐ ";
    case "table":
      return table(token);
    case "link":
      if (!SAFE_LINK.test(token.href)) return all(token.tokens);
      return (
        <a
          href={token.href}
          title={token.href}
          target="_blank"
          rel="noopener noreferrer nofollow"
          className="link"
        >
          {all(token.tokens)}
        </a>
      );
    case "image":
      // Fetching it would let a prompt injection send data away in its address.
      return <span className="text-muted">[Image not loaded{token.text && `: ${token.text}`}]</span>;
    case "html":
      return token.block ? <p className="whitespace-pre-wrap">{token.raw.trimEnd()}</p> : token.raw;
    case "space":
    case "def":
      return null;
  }
}

/** Only the lexer is used. Its tokens become elements here, so no HTML from the text is ever interpreted. */
export default function ParsedMarkdown({ text }: { text: string }): ReactNode {
  return <div className="markdown">{all(Lexer.lex(spellHidden(text), { gfm: true, breaks: true }))}</div>;
}
