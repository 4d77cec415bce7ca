import type { RunnableConfig } from "@langchain/core/runnables";
import type {
  ChannelVersions,
  Checkpoint,
  CheckpointMetadata,
  PendingWrite,
} from "@langchain/langgraph-checkpoint";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type { Pool } from "pg";
import { CHECKPOINT_SCHEMA, insert, type Sql } from "@/lib/infra/database";
import { HistoryObjects } from "./history-objects";
import { HistorySerializer } from "./history-serializer";

const replacing = (key: string, ...columns: string[]): string =>
  `ON CONFLICT (${key}) DO UPDATE SET ${columns.map((name) => `${name} = EXCLUDED.${name}`)}`;

const PLACE = "thread_id,checkpoint_ns,checkpoint_id";
const BLOB = "thread_id,checkpoint_ns,channel,version,type,blob".split(",");
const WRITE = `${PLACE},task_id,task_path,idx,channel,type,blob`.split(",");

/** Each table, the columns that identify a row, and what a second write of that row does. */
// biome-ignore format: a table
const TABLES = {
  objects: ["history_objects", "familyId,hash", "ORDER BY hash ON CONFLICT DO NOTHING"],
  blobs: [`${CHECKPOINT_SCHEMA}.checkpoint_blobs`, "thread_id,checkpoint_ns,channel,version", "ON CONFLICT DO NOTHING"],
  checkpoints: [`${CHECKPOINT_SCHEMA}.checkpoints`, PLACE, replacing(PLACE, "checkpoint", "metadata")],
  writes: [`${CHECKPOINT_SCHEMA}.checkpoint_writes`, `${PLACE},task_id,idx`, `${replacing(`${PLACE},task_id,idx`, "channel", "type", "blob")} WHERE EXCLUDED.idx < 0`],
} as const;

type Row = Record<string, unknown>;

/** The rows of one write. */
export type HistoryRows = { [Table in keyof typeof TABLES]?: Row[] };

/**
 * The parts that store any number of writes. Objects go in one order, so that relatives that store the same ones
 * at once cannot deadlock. Interrupts and their answers, which have negative indexes, replace earlier ones.
 */
export function historyParts(writes: HistoryRows[]): Sql[] {
  return Object.entries(TABLES).flatMap(([kind, [table, key, onConflict]]) => {
    const rows = writes.flatMap((one) => one[kind as keyof HistoryRows] ?? []);
    const keyOf = (row: Row): string => String(key.split(",").map((name) => row[name]));
    return insert(table, [...new Map(rows.map((row) => [keyOf(row), row])).values()], onConflict);
  });
}

const named = (columns: string[], rows: unknown[][]): Row[] =>
  rows.map((row) => Object.fromEntries(columns.map((name, i) => [name, row[i]])));

/**
 * `PostgresSaver` with our serializer. It keeps that one's tables and reads, and hands the rows of each write to
 * `commit`, which can store them with whatever else belongs to that write.
 */
export class HistorySaver extends PostgresSaver {
  declare serde: HistorySerializer;

  constructor(
    pool: Pool,
    familyId: string,
    private readonly commit: (rows: Promise<HistoryRows>) => Promise<void>,
  ) {
    super(pool, new HistorySerializer(new HistoryObjects(pool, familyId)), { schema: CHECKPOINT_SCHEMA });
  }

  /** Metadata is a jsonb column that queries filter on, so it stays plain JSON. */
  protected override async _loadMetadata(metadata: Record<string, unknown>): Promise<unknown> {
    return metadata;
  }

  override async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions: ChannelVersions,
  ): Promise<RunnableConfig> {
    const {
      thread_id,
      checkpoint_ns = "",
      checkpoint_id: parent_checkpoint_id = null,
    } = config.configurable ?? {};
    if (thread_id === undefined) throw new Error("A checkpoint needs a thread_id.");
    const place = { thread_id, checkpoint_ns, checkpoint_id: checkpoint.id };
    const withoutNul = (_key: string, value: unknown): unknown =>
      typeof value === "string" ? value.replaceAll("\0", "") : value;
    const plain = {
      checkpoint: this._dumpCheckpoint(checkpoint),
      metadata: JSON.parse(JSON.stringify(metadata, withoutNul)),
    };
    const checkpoints = [{ ...place, parent_checkpoint_id, ...plain }];
    // `PostgresSaver` serializes before its first `await`, so the new objects can be taken at once.
    const blobs = this._dumpBlobs(thread_id, checkpoint_ns, checkpoint.channel_values, newVersions);
    const objects = this.serde.takeUnsaved();
    await this.commit(blobs.then((rows) => ({ objects, checkpoints, blobs: named(BLOB, rows) })));
    return { configurable: place };
  }

  override putWrites(
    config: RunnableConfig,
    writes: PendingWrite[],
    taskId: string,
    path = "",
  ): Promise<void> {
    const { thread_id, checkpoint_ns = "", checkpoint_id } = config.configurable ?? {};
    const dumped = this._dumpWrites(thread_id, checkpoint_ns, checkpoint_id, taskId, writes, path);
    const objects = this.serde.takeUnsaved();
    return this.commit(dumped.then((rows) => ({ objects, writes: named(WRITE, rows) })));
  }
}

export function setUpCheckpoints(pool: Pool): Promise<void> {
  return new PostgresSaver(pool, undefined, { schema: CHECKPOINT_SCHEMA }).setup();
}
