import { PrismaPg } from "@prisma/adapter-pg";
import pg from "pg";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { CONNECTION_FAILURE, type Database } from "./database";
import { PrismaClient } from "./generated/client";
import { log } from "./log";

/** The embedded database's URL has this in it. */
export const EMBEDDED_MARK = "fallback_application_name=embedded";

type Method = (...args: unknown[]) => unknown;

/** pg throws a plain Error when a connection breaks or never comes. Whatever Postgres says has a code. */
function withFailureCodes(pool: pg.Pool, target: object, name: "connect" | "query"): void {
  const methods = target as Record<typeof name, Method>;
  const original = methods[name].bind(target);
  const coded = (error: unknown): unknown =>
    error instanceof Error && error.constructor === Error && !pool.ending
      ? Object.assign(error, { code: CONNECTION_FAILURE, ...error })
      : error;
  methods[name] = (...args) => {
    const done = args.at(-1);
    if (typeof done === "function")
      return original(...args.slice(0, -1), (error: unknown, ...rest: unknown[]) =>
        done(coded(error), ...rest),
      );
    return (original(...args) as Promise<unknown>).catch((error) => Promise.reject(coded(error)));
  };
}

export function createPool(url: string, max: number): pg.Pool {
  const pool = new pg.Pool({
    connectionString: url,
    max,
    application_name: "countersign",
    keepAlive: true,
    connectionTimeoutMillis: 30_000,
    // A frozen process must not hold its locks for longer than its lease.
    idle_in_transaction_session_timeout: 5_000,
    // Prisma's adapter reads and writes timestamps as if the session were in UTC.
    options: "-c TimeZone=UTC",
  });
  const ignore = (error: Error): void => log.debug({ err: error }, "A database connection broke");
  pool
    .on("error", ignore)
    .on("connect", (client) => withFailureCodes(pool, client.on("error", ignore), "query"));
  withFailureCodes(pool, pool, "connect");
  return pool;
}

export async function connectDatabase(url: string): Promise<Database & { close(): Promise<void> }> {
  await checkReachable(url);
  const pool = createPool(url, 12);
  const prisma = new PrismaClient({ adapter: new PrismaPg(pool) });
  return {
    prisma,
    pool,
    url,
    isEmbedded: url.includes(EMBEDDED_MARK),
    async close() {
      await prisma.$disconnect();
      await pool.end();
    },
  };
}

async function checkReachable(url: string): Promise<void> {
  let client: pg.Client;
  try {
    client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 5_000 });
  } catch {
    throw new StartupError("DATABASE_URL cannot be read: percent-encode special characters in its password.");
  }
  try {
    await client.on("error", () => {}).connect();
  } catch (error) {
    throw new StartupError(
      `Postgres at ${client.host}:${client.port} did not accept a connection (${errorMessage(error)}): ` +
        "start it, correct DATABASE_URL, or unset that to use the embedded database.",
    );
  } finally {
    await client.end();
  }
}
