import type { DemoScript } from "countersign";
import { readOutcome } from "../demo-outcome";
import { NO_DATA, type Table } from "./read-sql";

const HELP =
  "I can rank genres, tags or movies (the best or the most rated, in any genre), count movies or ratings by " +
  'year, and run a SELECT that you write. Try "Which five genres have the most movies?"';

const NUMBERS = "zero one two three four five six seven eight nine ten".split(" ");
const GENRES = (
  "Action Adventure Animation Children Comedy Crime Documentary Drama Fantasy Film-Noir Horror Musical " +
  "Mystery Romance Sci-Fi Thriller War Western"
).split(" ");

function limitIn(message: string): number {
  const word = new RegExp(`\\b(${NUMBERS.join("|")}|\\d{1,3})\\b`).exec(message)?.[1] ?? "ten";
  return NUMBERS.includes(word) ? NUMBERS.indexOf(word) : Number(word);
}

function movieRanking(message: string, order: string): string[] {
  const mentions = (name: string): boolean =>
    new RegExp(`\\b${name.replace(/y$/, "(y|ies)")}s?\\b`, "i").test(message);
  const genre = GENRES.find(mentions);
  const byAverage = /best|worst|highest|lowest/.test(message);
  return [
    `SELECT title, ${byAverage ? "round(avg(rating), 2) AS average" : "count(*) AS ratings"}`,
    "FROM movies JOIN ratings USING (movieId)",
    ...(genre ? [`JOIN movie_genres USING (movieId) WHERE genre = '${genre}'`] : []),
    `GROUP BY movieId, title${byAverage ? " HAVING count(*) >= 20" : ""}`,
    order,
  ];
}

function queryFor(message: string): string[] | undefined {
  const direction = /fewest|least|worst|lowest/.test(message) ? "ASC" : "DESC";
  const order = `ORDER BY 2 ${direction}, 1 LIMIT ${limitIn(message)}`;
  if (/(each|per|by) year/.test(message)) {
    return /ratings/.test(message)
      ? ["SELECT year(timestamp) AS year, count(*) AS ratings", "FROM ratings GROUP BY 1 ORDER BY 1"]
      : ["SELECT year, count(*) AS movies", "FROM movies WHERE year IS NOT NULL GROUP BY 1 ORDER BY 1"];
  }
  if (/genres/.test(message) && /rat(ed|ing)/.test(message)) {
    const measure = /most|fewest|least/.test(message)
      ? "count(*) AS ratings"
      : "round(avg(rating), 2) AS average";
    return [
      `SELECT genre, ${measure}`,
      "FROM movie_genres JOIN ratings USING (movieId) GROUP BY genre",
      order,
    ];
  }
  if (/genres/.test(message))
    return ["SELECT genre, count(*) AS movies", "FROM movie_genres GROUP BY genre", order];
  const counted = /^how many (movies|ratings|tags)( are there)?\W*$/.exec(message)?.[1];
  if (counted) return [`SELECT count(*) AS ${counted} FROM ${counted}`];
  if (/tags/.test(message))
    return ["SELECT lower(tag) AS tag, count(*) AS uses", "FROM tags GROUP BY 1", order];
  if (/rated|popular|best|worst/.test(message)) return movieRanking(message, order);
}

const show = (cell: unknown, column: string | undefined): string =>
  typeof cell === "number" && !/year|id$/i.test(column ?? "") ? cell.toLocaleString("en") : String(cell);

function summarise({ columns, rows, truncated }: Table): string {
  if (rows.length === 0) return "No rows match.";
  const firstFive = rows.slice(0, 5).map((row) => {
    const [label, value] = row.map((cell, i) => show(cell, columns[i]));
    return value === undefined ? label : `${label} (${value})`;
  });
  const count = `${truncated ? "more than " : ""}${rows.length}`;
  return `${rows.length > 5 ? `The first five of ${count} rows` : "The answer"}: ${firstFive.join(", ")}.`;
}

/** Stands in for the model when none is set. A real agent needs none of this file. */
export const demo: DemoScript = ({ message, calls: [call] }) => {
  if (!call) {
    const isSql = /^\s*(select|with|from|describe|insert|update|delete|drop|create)\s/i.test(message);
    const query = isSql ? message.trim() : queryFor(message.trim().toLowerCase())?.join("\n");
    return query ? { toolCalls: [{ name: "read_sql", args: { query } }] } : { text: HELP };
  }
  if (call.result.includes(NO_DATA)) return { text: NO_DATA };
  const outcome = readOutcome<Table>(call.result, "rows");
  const answer = outcome.ran ? summarise(outcome.value) : outcome.explanation;
  return { text: `${answer}\n\n\`\`\`sql\n${call.args.query}\n\`\`\`` };
};
