import { AsyncLocalStorage } from "node:async_hooks";
import { runStorage } from "../run/run-context";

type Permit = { tool: string; used: boolean };

const permits = new AsyncLocalStorage<Permit>();
const guarded = new WeakSet<object>();

/** Lets `work` run the named tool once. */
export function withPermit<T>(tool: string, work: () => T): T {
  return permits.run({ tool, used: false }, work);
}

async function admit(tool: string): Promise<void> {
  const run = runStorage.getStore();
  if (run && !run.gatedTools.has(tool)) return;
  const permit = permits.getStore();
  if (!run || permit?.tool !== tool || permit.used) {
    throw new Error(
      `${tool} is gated, so it runs only when the model calls it and the gate lets it through.`,
    );
  }
  permit.used = true;
  await run.request.store.confirmLease();
}

/** Changes the tool in place, so that other code that holds it cannot run it around the gate. */
export function requirePermit(tool: { name: string }): void {
  if (guarded.has(tool)) return;
  guarded.add(tool);
  const methods = tool as unknown as Record<string, (...args: unknown[]) => unknown>;
  const innermost = ["func", "_call", "invoke"].find((name) => typeof methods[name] === "function");
  const original = innermost && methods[innermost];
  if (!original) return;
  methods[innermost] = async function (this: unknown, ...args) {
    await admit(tool.name);
    return original.apply(this, args);
  };
}
