import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { databaseFile } from "../read-sql";
import { download, readLocalCopy } from "./get-files";
import { ImportError } from "./import-error";
import { readTables } from "./read-tables";
import { writeDatabase } from "./write-database";

const SOURCE = "https://files.grouplens.org/datasets/movielens/ml-latest-small.zip";

const USAGE = `Usage: npm run movielens [-- --from PATH | --url URL]
  --from PATH  a folder of the CSV files, or the zip file, in place of a download
  --url URL    a mirror of ${SOURCE}`;

const LICENCE = `MovieLens is published by GroupLens Research, University of Minnesota, under its own licence:
  - It is for research. Commercial use needs GroupLens's permission.
  - Publications must cite it (F. Maxwell Harper and Joseph A. Konstan, 2015, "The MovieLens Datasets:
    History and Context"), and must not imply that the university or GroupLens endorses them.
  - It may be passed on only under the same terms, and comes with no warranty.
The full text is in the data set's README.txt.
`;

function readOptions(): { from?: string; url?: string; help?: boolean } {
  try {
    const text = { type: "string" } as const;
    return parseArgs({ options: { from: text, url: text, help: { type: "boolean" } } }).values;
  } catch (error) {
    throw new ImportError(`${(error as Error).message}\n${USAGE}`);
  }
}

function progressPrinter(): (bytes: number, total: number) => void {
  let shown = "";
  return (bytes, total) => {
    const state = total ? `${Math.floor((10 * bytes) / total) * 10}%` : `${Math.floor(bytes / 1e5) / 10} MB`;
    if (state !== shown) process.stdout.write(`Downloading... ${state}${process.stdout.isTTY ? "\r" : "\n"}`);
    shown = state;
  };
}

async function main(): Promise<void> {
  const { from, url = SOURCE, help } = readOptions();
  if (help) return console.log(USAGE);
  console.log(LICENCE);
  // npm runs a script in the package's folder, and says in INIT_CWD where the person was.
  const path = from && resolve(process.env.INIT_CWD ?? ".", from);
  const tables = readTables(path ? readLocalCopy(path) : await download(url, progressPrinter()));
  await writeDatabase(databaseFile(), tables);
  const counts = tables.map(({ name, rows }) => `${rows.length.toLocaleString("en")} ${name}`);
  console.log(`Imported ${counts.join(", ")} into ${databaseFile()}.\nThe analyst agent can use it now.`);
}

await main().catch((error) => {
  console.error(error instanceof ImportError ? `${error.message}\nNothing was changed.` : error);
  process.exitCode = 1;
});
