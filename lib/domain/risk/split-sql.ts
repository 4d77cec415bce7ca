// Databases differ on what is a string or a comment, so the same text may be one statement to one and two to another.

/** `code` is the statement as the parser gets it: with no comments, and every string made `'x'`. */
export type Piece = { text: string; code: string };

const either = (...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "g");

const BLOCK_COMMENT = /\/\*[\s\S]*?(?:\*\/|$)/;
const STRING = /'[^']*(?:''[^']*)*(?:'|$)/;
const ESCAPED_STRING = /'[^'\\]*(?:(?:\\[\s\S]?|'')[^'\\]*)*(?:'|$)/;
const NAME = /"[^"]*(?:"|$)|`[^`]*(?:`|$)/;

const POSTGRES = either(
  /--[^\r\n]*/,
  BLOCK_COMMENT,
  new RegExp(`(?<![\\w$])[eE]${ESCAPED_STRING.source}`),
  STRING,
  NAME,
  /(?<![\w$])\$([a-zA-Z_]\w{0,62}|)\$[\s\S]*?(?:\$\1\$|$)/,
);
const MYSQL = either(
  /(?:--(?=\s|$)|#)[^\n]*/,
  /\/\*(?!M?!)[\s\S]*?(?:\*\/|$)/,
  ESCAPED_STRING,
  /"[^"\\]*(?:\\[\s\S]?[^"\\]*)*(?:"|$)|`[^`]*(?:`|$)/,
);
const SQLITE = either(/--[^\n]*/, BLOCK_COMMENT, STRING, NAME, /\[[^\]]*(?:\]|$)/);

const isComment = (token: string): boolean => /^(--|#|\/\*)/.test(token);

/** The same length, with only what the database would take for keywords, names and signs. */
const blanked = (sql: string, quotes: RegExp): string =>
  sql.replace(quotes, (token) => " ".repeat(token.length));

/** Where the signs and words are that decide what it does. */
function outline(bare: string): string {
  const words = [
    ...bare.matchAll(/;(?=\s*[^\s;])|\b(?:delete|update|insert|drop|truncate|alter|into|where|or)\b/gi),
  ];
  const writes = words.some(([word]) => /^(delete|update)$/i.test(word));
  return words.flatMap(({ 0: word, index }) => (writes || !/^(where|or)$/i.test(word) ? index : [])).join();
}

/** Cuts SQL into statements. `disputed` if another database would cut it elsewhere, or see other keywords. */
export function splitSql(sql: string): { pieces: Piece[]; disputed: boolean } {
  const bare = blanked(sql, POSTGRES);
  const expected = outline(bare);
  // Postgres nests comments, and the others do not.
  const nests = sql.match(POSTGRES)?.some((token) => token.startsWith("/*") && token.includes("/*", 2));
  const disputed = nests || [MYSQL, SQLITE].some((quotes) => outline(blanked(sql, quotes)) !== expected);
  const pieces = [...bare.matchAll(/[^;]+/g)].map(({ 0: { length }, index }) => {
    const text = sql.slice(index, index + length);
    // What is left open becomes a lone quote, which no dialect parses.
    const code = text.replace(POSTGRES, (token) => {
      if (isComment(token)) return /^\/\*(?![\s\S]*\*\/$)/.test(token) ? "'" : " ";
      if (/^["`]/.test(token)) return token;
      return token.length > 1 && /['$]$/.test(token) ? "'x'" : "'";
    });
    return { text: text.trim(), code: code.trim() };
  });
  return { pieces: pieces.filter(({ code }) => code), disputed };
}
