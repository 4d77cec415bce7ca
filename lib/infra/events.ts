import type { LiveEvent } from "@/lib/domain/live-event";
import type { ThreadAudience } from "@/lib/domain/people";
import type { Transaction } from "./database";
import { processWide } from "./process-wide";

export const EVENT_CHANNEL = "countersign";

export type ThreadEvent = Extract<LiveEvent, { threadId: string | null }>;

/** What processes tell each other. Delivery is best effort, so nothing depends on it for being right. */
export type Notice =
  | { type: "live"; event: ThreadEvent; audience: ThreadAudience }
  /** Runs of the thread that claimed an epoch below this one must end. */
  | { type: "fenced"; threadId: string; epoch: number }
  /** The person's role or credentials have changed, so their open streams must check them. */
  | { type: "access"; userId: string }
  /** This process has connected again and may have missed notices. */
  | { type: "reconnected" };

export type Notices = { subscribe(listener: (notice: Notice) => void): () => void };

export const notices = processWide<Notices>("notices");

/** Sent when the transaction commits. Postgres allows 8,000 bytes. */
export async function publish(tx: Transaction, notice: Notice): Promise<void> {
  await tx.$executeRaw`SELECT pg_notify(${EVENT_CHANNEL}, ${JSON.stringify(notice)})`;
}

export function announceThread(
  tx: Transaction,
  { id, ownerId, hasActions }: ThreadAudience & { id: string },
): Promise<void> {
  const event = { type: "thread", threadId: id } as const;
  return publish(tx, { type: "live", event, audience: { ownerId, hasActions } });
}
