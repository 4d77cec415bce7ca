import * as vitest from "vitest";
import { db } from "@/lib/infra/database";
import { useApp } from "../harness/app";
import { ourSaver } from "./savers";

// LangChain's suite expects Vitest's functions as globals.
const { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it } = vitest;
Object.assign(globalThis, { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it });
const { validate } = await import("@langchain/langgraph-checkpoint-validation");

const app = useApp();

validate({
  checkpointerName: "HistorySaver",
  beforeAll: () => app.start({}, { COUNTERSIGN_WORKER: "off" }),
  beforeAllTimeout: 90_000,
  async createCheckpointer() {
    await db().$executeRaw`
      WITH a AS (DELETE FROM langgraph.checkpoints), b AS (DELETE FROM langgraph.checkpoint_blobs)
      DELETE FROM langgraph.checkpoint_writes`;
    return ourSaver();
  },
});
