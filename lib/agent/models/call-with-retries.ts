import { setTimeout as sleep } from "node:timers/promises";
import { ContextOverflowError } from "@langchain/core/errors";
import { isGraphBubbleUp } from "@langchain/langgraph";
import { errorMessage } from "@/lib/domain/errors";
import { log } from "@/lib/infra/log";
import { describeModelFailure } from "./explain-model-error";
import { failureKind, ModelError } from "./model-failure";

const RETRIES = 4;

/**
 * A provider's client makes a few quick tries of its own, but none once a stream has begun. This covers
 * that, and outages of some seconds. Each try is a new model run, so its text replaces the last one's draft.
 */
export async function callWithRetries<T>(
  call: () => Promise<T>,
  { signal, backOffMs }: { signal: AbortSignal | undefined; backOffMs: number },
): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await call();
    } catch (error) {
      if (signal?.aborted || isGraphBubbleUp(error)) throw error;
      const kind = failureKind(error);
      if (kind === "other" || kind === "too_long" || retries === RETRIES) {
        // The agent summarises the thread and calls again when it finds this cause.
        const cause = kind === "too_long" ? ContextOverflowError.fromError(error as Error) : error;
        throw new ModelError(describeModelFailure(error), { cause });
      }
      log.info({ kind, retries, reason: errorMessage(error) }, "retrying a model call");
      await sleep(backOffMs * 2 ** retries * (0.5 + Math.random()), undefined, { signal });
    }
  }
}
