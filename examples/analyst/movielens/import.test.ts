import { execFile } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { zipSync } from "fflate";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { MOVIELENS_FIXTURE } from "@/test/movielens-fixture";
import { databaseFile, select } from "../read-sql";
import { readTables } from "./read-tables";

/** An unpacked copy of ml-latest-small. */
const REAL_DATA = process.env.MOVIELENS_DIR;

const folder = mkdtempSync(join(tmpdir(), "countersign-movielens-"));
vi.stubEnv("COUNTERSIGN_DATA_DIR", folder);
afterAll(() => rmSync(folder, { recursive: true }));

const saved = (change = (text) => text) =>
  Object.fromEntries(
    Object.entries(MOVIELENS_FIXTURE).map(([name, text]) => [name, Buffer.from(change(text))]),
  );
const cellsOf = (files) =>
  readTables(files).map(({ columns, rows }) =>
    rows.map((row) => Object.keys(columns).map((name) => row[name])),
  );
const command = (...args) =>
  promisify(execFile)(process.execPath, [
    "scripts/run-ts.mjs",
    "examples/analyst/movielens/main.ts",
    ...args,
  ]);
const rows = async (query) => (await select(query)).rows;

const outsideQuotes = (text, delimiter) =>
  text.replace(/"[^"]*"|,/g, (found) => (found === "," ? delimiter : found));

describe("files that a spreadsheet saved again", () => {
  test.each([
    ["a BOM and CRLF", (text) => `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16 with tabs", (text) => Buffer.from(`\uFEFF${outsideQuotes(text, "\t")}`, "utf16le")],
    ["Windows-1252", (text) => Buffer.from(text.replace("’", "\x92").replace("–", "\x96"), "latin1")],
    [
      "semicolons and decimal commas",
      (text) => `sep=;\n${outsideQuotes(text, ";").replace(/(\d)\.(\d)/g, "$1,$2")}`,
    ],
    [
      "a title, empty rows and empty columns",
      (text) => `My "export\n\n${text.replaceAll("\n", ",,\n,,,\n")}`,
    ],
    [
      "dropped zeros and grouped digits",
      (text) => text.replace("0012345", "12345").replace("1200", '"1,200"'),
    ],
    ["other header spellings", (text) => text.replace("movieId", "Movie ID")],
    ["ISO times", (text) => text.replace("946684800", "2000-01-01 00:00:00")],
  ])("%s give the same tables", (_, change) => {
    expect(cellsOf(saved(change))).toEqual(cellsOf(saved()));
  });

  test.each(
    [
      [
        "946684800",
        "9.46685E+08",
        'ratings.csv, line 2: the timestamp "9.46685E+08" was rounded by a spreadsheet',
      ],
      ["946684800", "01/02/2000", "could be read in several ways"],
      ["4.5", "04-May", 'the rating "04-May" is not a rating'],
      ['"Lighthouse Keeper, The (2001)"', "Keeper, The", "movies.csv, line 3 has more cells than the header"],
      ["2,1200,0.5", "2,9,0.5", 'ratings.csv, line 4: the movieId "9" is not in movies.csv'],
      ["3,Café", "2,Café", "movies.csv, line 4: movie 2 is listed twice"],
      ["imdbId", "imdb", "links.csv has no header row with movieId, imdbId, tmdbId"],
      ["2,1200,0.5,1500000000\n", "2,1,4,1500000000\n".repeat(65_533), "rows were lost"],
    ].map(([from, to, message]) => ({ from, to, message })),
  )("are refused with: $message", ({ from, to, message }) => {
    expect(() => readTables(saved((text) => text.replace(from, to)))).toThrow(message);
  });
});

test("the command downloads and imports, and a failed import leaves the database whole", async () => {
  const zip = (files) => zipSync({ "ml-latest-small": files });
  const archives = { "/good": zip(saved()), "/bad": zip(saved((text) => text.replace("4.5", "45"))) };
  const server = createServer(({ url }, response) => response.end(archives[url]));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;

  const { stdout } = await command("--url", `${origin}/good`);
  expect(stdout).toMatch(/Commercial use needs.*Downloading\.\.\. 100%.*Imported 6 movies/s);
  expect((await rows("SELECT year FROM movies ORDER BY movieId")).flat()).toEqual([
    1995,
    2001,
    1987,
    2010,
    2006,
    null,
  ]);
  expect(await rows("FROM links")).toEqual([
    [1, "0012345", 77],
    [2, "10000001", null],
  ]);
  expect(await rows("FROM ratings LIMIT 1")).toEqual([[1, 1, 4.5, "2000-01-01 00:00:00"]]);

  const before = readFileSync(databaseFile());
  await expect(command("--url", `${origin}/bad`)).rejects.toThrow('line 2: the rating "45"');
  expect(readFileSync(databaseFile()).equals(before)).toBe(true);
  expect(readdirSync(folder)).toEqual(["movielens.duckdb"]);
}, 60_000);

test.skipIf(!REAL_DATA)(
  "the real data set gives its known figures",
  async () => {
    const { stdout } = await command("--from", REAL_DATA);
    expect(stdout).toMatch(/9,742 movies, .* 100,836 ratings, 3,683 tags, 9,742 links/);
    const genres = await rows("SELECT genre, count(*) FROM movie_genres GROUP BY 1 ORDER BY 2 DESC LIMIT 5");
    expect(genres.join(" ")).toBe("Drama,4361 Comedy,3756 Thriller,1894 Action,1828 Romance,1596");
    const links = "SELECT min(imdbId) FILTER (movieId = 1), count(*) FILTER (tmdbId IS NULL) FROM links";
    expect(await rows(links)).toEqual([["0114709", 8]]);
  },
  60_000,
);
