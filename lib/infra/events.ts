import type { LiveEvent } from "@/lib/domain/live-event";
import type { ThreadAudience } from "@/lib/domain/people";
import type { Transaction } from "./database";
import { processWide } from "./process-wide";
import { query, type Sql, sql } from "./sql";

export const EVENT_CHANNEL = "countersign";

export type ThreadEvent = Extract<LiveEvent, { threadId: string | null }>;

/** What processes tell each other. Delivery is best effort, so nothing depends on it for being right. */
export type Notice =
  | { type: "live"; event: ThreadEvent; audience: ThreadAudience }
  /** Runs of the thread that claimed an epoch below this one must end. */
  | { type: "fenced"; threadId: string; epoch: number }
  /** A thread is due, and this worker had room for it. */
  | { type: "due"; workerId: string }
  /** The person's role or credentials have changed, so their open streams must check them. */
  | { type: "access"; userId: string }
  /** This process has connected again and may have missed notices. */
  | { type: "reconnected" };

export type Notices = { subscribe(listener: (notice: Notice) => void): () => void };

export const notices = processWide<Notices>("notices");

/** The part of a commit that sends it. Postgres allows 8,000 bytes. */
export function notice(sent: Notice): Sql {
  return sql`SELECT pg_notify(${EVENT_CHANNEL}, ${JSON.stringify(sent)})::text`;
}

export function threadNotice({ id, ownerId, hasActions }: ThreadAudience & { id: string }): Sql {
  return notice({ type: "live", event: { type: "thread", threadId: id }, audience: { ownerId, hasActions } });
}

export async function publish(tx: Transaction, sent: Notice): Promise<void> {
  await query(notice(sent), tx);
}
