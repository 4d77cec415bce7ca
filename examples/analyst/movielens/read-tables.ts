import { id, imdbId, optionalId, stars, text, time } from "./cells";
import { ImportError } from "./import-error";
import { type CellReader, readCsv } from "./read-csv";

export const FILES = ["movies.csv", "ratings.csv", "tags.csv", "links.csv"] as const;
export type Files = Record<(typeof FILES)[number], Uint8Array>;

export type Cell = string | number | null;
export type TableData = { name: string; columns: Record<string, string>; rows: Record<string, Cell>[] };

/** "Toy Story (1995)", or a series' "(2006–2007)". */
const YEAR = /\((\d{4})(?:[–-]\d*)?\)+$/;
const NO_GENRES = "(no genres listed)";

function indexByMovie(file: string, rows: { movieId: number; line: number }[]): Set<number> {
  const seen = new Set<number>();
  for (const { movieId, line } of rows) {
    if (seen.has(movieId)) throw new ImportError(`${file}, line ${line}: movie ${movieId} is listed twice.`);
    seen.add(movieId);
  }
  return seen;
}

export function readTables(files: Files): TableData[] {
  const movies = readCsv("movies.csv", files["movies.csv"], { movieId: id, title: text, genres: text });
  if (movies.length === 0) throw new ImportError("movies.csv has no movies.");
  const known = indexByMovie("movies.csv", movies);
  const movieId: CellReader<number> = (cell) => {
    const value = id(cell);
    if (!known.has(value)) throw new Error("is not in movies.csv");
    return value;
  };
  const links = readCsv("links.csv", files["links.csv"], { movieId, imdbId, tmdbId: optionalId });
  indexByMovie("links.csv", links);
  return [
    {
      name: "movies",
      columns: { movieId: "INTEGER", title: "VARCHAR", year: "INTEGER", genres: "VARCHAR" },
      rows: movies.map((movie) => ({ ...movie, year: Number(YEAR.exec(movie.title)?.[1]) || null })),
    },
    {
      name: "movie_genres",
      columns: { movieId: "INTEGER", genre: "VARCHAR" },
      rows: movies.flatMap(({ movieId, genres }) =>
        genres === NO_GENRES ? [] : genres.split("|").map((genre) => ({ movieId, genre: genre.trim() })),
      ),
    },
    {
      name: "ratings",
      columns: { userId: "INTEGER", movieId: "INTEGER", rating: "DOUBLE", timestamp: "TIMESTAMP" },
      rows: readCsv("ratings.csv", files["ratings.csv"], {
        userId: id,
        movieId,
        rating: stars,
        timestamp: time,
      }),
    },
    {
      name: "tags",
      columns: { userId: "INTEGER", movieId: "INTEGER", tag: "VARCHAR", timestamp: "TIMESTAMP" },
      rows: readCsv("tags.csv", files["tags.csv"], { userId: id, movieId, tag: text, timestamp: time }),
    },
    { name: "links", columns: { movieId: "INTEGER", imdbId: "VARCHAR", tmdbId: "INTEGER" }, rows: links },
  ];
}
