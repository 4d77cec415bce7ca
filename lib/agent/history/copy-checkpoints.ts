import type { Frontier } from "@/lib/domain/frontier";
import { CHECKPOINT_SCHEMA, type Transaction } from "@/lib/infra/database";

const COPY = `
  WITH pin AS (
    SELECT key AS ns, value->>'checkpointId' AS id, value->'done' AS done FROM jsonb_each($3::text::jsonb)
  ), pinned AS (
    SELECT c.* FROM pin
    JOIN ${CHECKPOINT_SCHEMA}.checkpoints c ON (c.thread_id, c.checkpoint_ns, c.checkpoint_id) = ($1, pin.ns, pin.id)
  ), checkpoints AS (
    INSERT INTO ${CHECKPOINT_SCHEMA}.checkpoints (thread_id, checkpoint_ns, checkpoint_id, type, checkpoint, metadata)
    SELECT $2, checkpoint_ns, checkpoint_id, type, checkpoint, metadata FROM pinned
  ), blobs AS (
    INSERT INTO ${CHECKPOINT_SCHEMA}.checkpoint_blobs (thread_id, checkpoint_ns, channel, version, type, blob)
    SELECT $2, b.checkpoint_ns, b.channel, b.version, b.type, b.blob
    FROM pinned, jsonb_each_text(pinned.checkpoint->'channel_versions') v, LATERAL (
      SELECT * FROM ${CHECKPOINT_SCHEMA}.checkpoint_blobs
      WHERE (thread_id, checkpoint_ns, channel, version) = ($1, pinned.checkpoint_ns, v.key, v.value) LIMIT 1
    ) b
  )
  INSERT INTO ${CHECKPOINT_SCHEMA}.checkpoint_writes
    (thread_id, checkpoint_ns, checkpoint_id, task_id, task_path, idx, channel, type, blob)
  SELECT $2, w.checkpoint_ns, w.checkpoint_id, w.task_id, w.task_path, w.idx, w.channel, w.type, w.blob FROM pin
  JOIN ${CHECKPOINT_SCHEMA}.checkpoint_writes w ON (w.thread_id, w.checkpoint_ns, w.checkpoint_id) = ($1, pin.ns, pin.id)
  WHERE pin.done ? w.task_id AND w.idx >= 0
  ON CONFLICT DO NOTHING`;

/**
 * Gives a new thread the pinned checkpoints and the output of their finished tasks. Interrupts and their
 * answers, which have negative indexes, stay behind. Messages and files are shared, not copied. A write that
 * the new thread already has is kept.
 */
export async function copyCheckpoints(
  tx: Transaction,
  from: string,
  to: string,
  pin: Frontier,
): Promise<void> {
  await tx.$executeRawUnsafe(COPY, from, to, JSON.stringify(pin));
}
