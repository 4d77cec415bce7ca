import { readdirSync, readFileSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { unzipSync } from "fflate";
import { ImportError } from "./import-error";
import { FILES, type Files } from "./read-tables";

/** The import holds everything in memory. The small data set is 3 MB. */
const MOST_MEGABYTES = 100;

function checkSize(name: string, bytes: number): void {
  if (bytes <= MOST_MEGABYTES * 1e6) return;
  throw new ImportError(`${name} is over ${MOST_MEGABYTES} MB: use the small data set, ml-latest-small.`);
}

function pickFiles(source: string, paths: string[], read: (path: string) => Uint8Array): Files {
  const entries = FILES.map((name) => {
    const path = paths.find((candidate) => basename(candidate).toLowerCase() === name);
    if (!path) throw new ImportError(`${source} has no ${name}. It needs ${FILES.join(", ")}.`);
    return [name, read(path)];
  });
  return Object.fromEntries(entries);
}

function unzip(source: string, archive: Uint8Array): Files {
  try {
    const entries = unzipSync(archive, {
      filter({ name, originalSize }) {
        checkSize(name, originalSize);
        return FILES.some((file) => file === basename(name).toLowerCase());
      },
    });
    return pickFiles(source, Object.keys(entries), (path) => entries[path] as Uint8Array);
  } catch (error) {
    throw error instanceof ImportError ? error : new ImportError(`${source} is not a whole zip file.`);
  }
}

function readLimited(path: string): Uint8Array {
  checkSize(path, statSync(path).size);
  return readFileSync(path);
}

/** From a folder of CSV files, or from the zip file. */
export function readLocalCopy(path: string): Files {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats) throw new ImportError(`${path} does not exist.`);
  if (!stats.isDirectory()) return unzip(path, readLimited(path));
  return pickFiles(path, readdirSync(path), (name) => readLimited(join(path, name)));
}

export async function download(
  url: string,
  onProgress: (bytes: number, total: number) => void,
): Promise<Files> {
  const pieces: Uint8Array[] = [];
  try {
    const response = await fetch(url, { signal: AbortSignal.timeout(10 * 60_000) });
    if (!response.ok || !response.body) throw new Error(`HTTP ${response.status}`);
    const total = Number(response.headers.get("content-length"));
    const reader = response.body.getReader();
    for (let bytes = 0, piece = await reader.read(); !piece.done; piece = await reader.read()) {
      bytes += piece.value.length;
      checkSize(url, Math.max(bytes, total));
      pieces.push(piece.value);
      onProgress(bytes, total);
    }
  } catch (error) {
    if (error instanceof ImportError) throw error;
    const { message, cause } = error as Error & { cause?: Error };
    throw new ImportError(
      `${url} could not be downloaded (${cause?.message || message}). Try again, or fetch it another way ` +
        "and run npm run movielens -- --from PATH.",
    );
  }
  return unzip(url, Buffer.concat(pieces));
}
