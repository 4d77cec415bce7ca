import { AsyncLocalStorage } from "node:async_hooks";
import type { Pool } from "pg";
import { causesOf } from "@/lib/domain/errors";
import type { Prisma, PrismaClient } from "./generated/client";
import { processWide } from "./process-wide";

export type Transaction = Prisma.TransactionClient;

/** The schema that holds `PostgresSaver`'s tables. */
export const CHECKPOINT_SCHEMA = "langgraph";

export type Database = { prisma: PrismaClient; pool: Pool; url: string };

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

/**
 * Inside `work`, use only `tx` and wait for nothing else: the embedded database has one session, so a query
 * on another connection would wait for this transaction for ever.
 */
export function transaction<T>(work: (tx: Transaction) => Promise<T>): Promise<T> {
  const rider = riders.getStore()?.pop();
  return db().$transaction(rider ? (tx) => rider(tx).then(() => work(tx)) : work, {
    maxWait: 30_000,
    timeout: 60_000,
  });
}

/** The database's clock, which all processes share. */
export async function databaseNow(tx: Transaction): Promise<Date> {
  const [row] = await tx.$queryRaw<[{ now: Date }]>`SELECT clock_timestamp() AS now`;
  return row.now;
}

/** How the network, Postgres, pg, Prisma and Prisma's adapter each say it. */
const OUTAGE = [
  /ECONNREFUSED|ECONNRESET|EPIPE|ETIMEDOUT|EHOSTUNREACH|EAI_AGAIN/,
  /\b(57P0[123]|25P03|53300|08\d{3})\b|terminating connection|database system is/i,
  /connection (terminated|error)|timeout exceeded when trying to connect/i,
  /\bP(10(01|02|08|17)|20(24|28|37))\b|closed the connection|reach database server/i,
  /ConnectionClosed|DatabaseNotReachable|SocketTimeout|TooManyConnections/,
];

/** Whether the database was away, as opposed to refusing what it was asked. */
export function isOutage(error: unknown): boolean {
  return causesOf(error).some((cause) =>
    OUTAGE.some((pattern) => pattern.test(`${"code" in cause ? cause.code : ""} ${cause.message}`)),
  );
}
