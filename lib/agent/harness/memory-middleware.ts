import { createMemoryMiddleware } from "deepagents";
import type { AgentMiddleware } from "langchain";
import type { AgentConfig } from "../config";
import { currentRun, type Run } from "../run/run-context";

const NAME = "MemoryMiddleware";

type Load = (state: object, runtime: object) => Promise<object | undefined>;

/**
 * The stock middleware loads memory once into the thread's state. There it would go stale, outlive its
 * deletion, and reach whoever reads or forks the thread. This one loads it for each run and saves it nowhere.
 */
function keptOutOfState(stock: AgentMiddleware): AgentMiddleware {
  const { beforeAgent, wrapModelCall } = stock;
  if (stock.name !== NAME || typeof beforeAgent !== "function" || !wrapModelCall) return stock;
  const loaded = new WeakMap<Run, ReturnType<Load>>();
  return {
    ...stock,
    beforeAgent: undefined,
    async wrapModelCall(request, handler) {
      const run = currentRun();
      if (!loaded.has(run)) loaded.set(run, (beforeAgent as Load)(request.state, request.runtime));
      const state = { ...request.state, ...(await loaded.get(run)) };
      return wrapModelCall({ ...request, state }, (next) => handler({ ...next, state: request.state }));
    },
  };
}

/** The user's middleware, with one that takes the place of the stock memory middleware if there is memory. */
export function withMemory({
  middleware = [],
  memory = [],
  backend,
}: Pick<AgentConfig, "middleware" | "memory" | "backend">): AgentMiddleware[] {
  const isMissing = backend && memory.length > 0 && !middleware.some(({ name }) => name === NAME);
  const added = isMissing
    ? [createMemoryMiddleware({ backend, sources: memory, addCacheControl: true })]
    : [];
  return [...middleware, ...(added as AgentMiddleware[])].map(keptOutOfState);
}
