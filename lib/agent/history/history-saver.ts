import type { RunnableConfig } from "@langchain/core/runnables";
import type {
  ChannelVersions,
  Checkpoint,
  CheckpointMetadata,
  PendingWrite,
  SerializerProtocol,
} from "@langchain/langgraph-checkpoint";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import type { Pool } from "pg";
import { CHECKPOINT_SCHEMA } from "@/lib/infra/database";
import type { Statement } from "../run/run-contract";
import { HistoryObjects } from "./history-objects";
import { HistorySerializer } from "./history-serializer";

/** Metadata is a jsonb column that queries filter on, so it stays plain JSON. */
class PlainMetadataSaver extends PostgresSaver {
  constructor(pool: Pool, serializer: SerializerProtocol) {
    super(pool, serializer, { schema: CHECKPOINT_SCHEMA });
  }

  protected override async _dumpMetadata(metadata: CheckpointMetadata): Promise<unknown> {
    return JSON.parse(
      JSON.stringify(metadata, (_key, value) =>
        typeof value === "string" ? value.replaceAll("\0", "") : value,
      ),
    );
  }

  protected override async _loadMetadata(metadata: Record<string, unknown>): Promise<unknown> {
    return metadata;
  }
}

/**
 * `PostgresSaver` with our serializer. It reads as usual, but hands the statements of each write to `commit`,
 * which can put them in one transaction with whatever else belongs to that write.
 */
export class HistorySaver extends PlainMetadataSaver {
  readonly #serializer: HistorySerializer;

  constructor(
    pool: Pool,
    familyId: string,
    private readonly commit: (statements: Promise<Statement[]>) => Promise<void>,
  ) {
    const serializer = new HistorySerializer(new HistoryObjects(pool, familyId));
    super(pool, serializer);
    this.#serializer = serializer;
  }

  /** `PostgresSaver` serializes before its first `await`, so the new objects can be taken at once. */
  async #statementsOf(write: (saver: PostgresSaver) => Promise<unknown>): Promise<Statement[]> {
    const statements: Statement[] = [];
    const client = {
      query: async (sql: string, values?: unknown[]) => values && statements.push({ sql, values }),
      release() {},
    };
    const recorder = { connect: async () => client } as unknown as Pool;
    const written = write(new PlainMetadataSaver(recorder, this.#serializer));
    statements.push(...this.#serializer.takeUnsaved());
    await written;
    return statements;
  }

  override async put(
    config: RunnableConfig,
    checkpoint: Checkpoint,
    metadata: CheckpointMetadata,
    newVersions: ChannelVersions,
  ): Promise<RunnableConfig> {
    await this.commit(this.#statementsOf((saver) => saver.put(config, checkpoint, metadata, newVersions)));
    const { thread_id, checkpoint_ns = "" } = config.configurable ?? {};
    return { configurable: { thread_id, checkpoint_ns, checkpoint_id: checkpoint.id } };
  }

  override putWrites(
    config: RunnableConfig,
    writes: PendingWrite[],
    taskId: string,
    path?: string,
  ): Promise<void> {
    return this.commit(this.#statementsOf((saver) => saver.putWrites(config, writes, taskId, path)));
  }
}

export function setUpCheckpoints(pool: Pool): Promise<void> {
  return new PostgresSaver(pool, undefined, { schema: CHECKPOINT_SCHEMA }).setup();
}
