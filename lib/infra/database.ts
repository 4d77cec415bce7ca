import { AsyncLocalStorage } from "node:async_hooks";
import type { Pool } from "pg";
import type { Prisma, PrismaClient } from "./generated/client";
import { processWide } from "./process-wide";

export type Transaction = Prisma.TransactionClient;

/** The schema that holds `PostgresSaver`'s tables. */
export const CHECKPOINT_SCHEMA = "langgraph";

/** The embedded one has a single session, so it can have no prepared statements. */
export type Database = { prisma: PrismaClient; pool: Pool; url: string; isEmbedded: boolean };

export const database = processWide<Database>("database");

export function db(): PrismaClient {
  return database.get().prisma;
}

type Rider = (tx: Transaction) => Promise<void>;

const riders = processWide<AsyncLocalStorage<Rider[]>>("riders").getOrCreate(() => new AsyncLocalStorage());

/** Runs `rider` at the start of the first transaction that `work` opens, so that both commit or neither. */
export async function withFirstTransaction<T>(rider: Rider, work: () => Promise<T>): Promise<T> {
  const waiting = [rider];
  try {
    return await riders.run(waiting, work);
  } finally {
    waiting.pop();
  }
}

export const hasRider = (): boolean => Boolean(riders.getStore()?.length);

/**
 * Inside `work`, use only `tx` and wait for nothing else: the embedded database has one session, so a query
 * on another connection would wait for this transaction for ever.
 */
export async function transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
  const waiting = riders.getStore();
  const rider = waiting?.pop();
  try {
    return await db().$transaction(rider ? (tx) => rider(tx).then(() => work(tx)) : work, {
      maxWait: 30_000,
      timeout: 60_000,
    });
  } catch (error) {
    // The work may be tried again.
    if (rider) waiting?.push(rider);
    throw error;
  }
}

/** What `createPool` gives as the code of a connection's failure, for which pg has none. */
export const CONNECTION_FAILURE = "08006";

/** The codes by which the network, Postgres, Prisma and Prisma's adapter each say it. */
// biome-ignore format: a table
const OUTAGE = new Set([
  "ECONNREFUSED", "ECONNRESET", "EPIPE", "ETIMEDOUT", "EHOSTUNREACH", "EAI_AGAIN",
  "08000", "08001", "08003", "08004", CONNECTION_FAILURE, "57P01", "57P02", "57P03", "25P03", "53300",
  "P1001", "P1002", "P1008", "P1017", "P2024", "P2028", "P2037",
  "ConnectionClosed", "DatabaseNotReachable", "SocketTimeout", "TooManyConnections",
]);

type Failure = {
  code?: string;
  kind?: string;
  originalCode?: string;
  cause?: Failure;
  meta?: { driverAdapterError?: Failure };
};

/** Whether the database was away, as opposed to refusing what it was asked. */
export function isOutage(error: unknown): boolean {
  const seen = new Set([error as Failure | undefined]);
  for (const one of seen) if (one) seen.add(one.cause).add(one.meta?.driverAdapterError);
  return [...seen].some((one) =>
    [one?.code, one?.kind, one?.originalCode].some((code) => OUTAGE.has(code ?? "")),
  );
}
