import {
  type AnyBackendProtocol,
  CompositeBackend,
  isSandboxBackend,
  StateBackend,
  StoreBackend,
} from "deepagents";
import type { AgentConfig } from "../config";

type Backend = AgentConfig["backend"];

const MEMORY_FOLDER = "/memories/";

/** An agent with `memory` and no backend keeps that folder in the store, or it would forget with the thread. */
export function backendOf({ backend, memory }: AgentConfig): Backend {
  if (backend || !memory?.length) return backend;
  return new CompositeBackend(new StateBackend(), { [MEMORY_FOLDER]: new StoreBackend() });
}

/** What a factory returns is known only during a run. */
export function mayExecute(backend: Backend): boolean {
  return typeof backend === "function" || isSandboxBackend(backend);
}

export function routesToState(backend: AnyBackendProtocol, path: string): boolean {
  if (!CompositeBackend.isInstance(backend)) return StateBackend.isInstance(backend);
  return routesToState(...backend.resolveBackendForPath(path));
}

/** The folders whose files are not in the thread's state. Null if only a run can tell. */
export function foldersOutsideState(backend: Backend): string[] | null {
  if (typeof backend === "function") return null;
  if (!backend) return [];
  const routes = CompositeBackend.isInstance(backend) ? backend.routePrefixes : [];
  return ["/", ...routes].filter((folder) => !routesToState(backend, folder));
}

/** Options that do nothing, or less than they seem to, without a backend. */
export function backendWarnings(name: string, { backend, skills, memory = [] }: AgentConfig): string[] {
  if (backend) return [];
  const forgotten = memory.filter((path) => !path.startsWith(MEMORY_FOLDER));
  return [
    skills?.length && `The agent ${name} has skills but no backend that holds them, so it will find none.`,
    forgotten.length > 0 &&
      `The agent ${name} will forget ${forgotten.join(", ")} with each thread: put it under ${MEMORY_FOLDER}.`,
  ].filter((warning) => typeof warning === "string");
}
