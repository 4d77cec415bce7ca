import { setTimeout as sleep } from "node:timers/promises";
import { StartupError } from "@/lib/domain/errors";
import type { LoadedAgent } from "../registry";

/** A server that takes longer goes on connecting while the app serves. */
const START_WAIT_MS = 1500;

/** Starts on the servers that need no database, while it opens. Returns the function that closes them all. */
export function openServers(agents: Map<string, LoadedAgent>): () => Promise<unknown> {
  const connections = [...agents.values()].flatMap(({ servers }) => [...servers.values()]);
  for (const connection of connections) if (!connection.signIn) void connection.check();
  return () => Promise.all(connections.map((connection) => connection.close()));
}

/** Needs the database, for sign-ins. A server that is away disables its agent; a wrong rule stops the start. */
export async function awaitServers(
  agents: Map<string, LoadedAgent>,
  notice: (text: string) => void,
): Promise<void> {
  const start = async ([name, agent]: [string, LoadedAgent]): Promise<void> => {
    const connections = [...agent.servers.values()];
    if (connections.length === 0) return;
    await Promise.race([
      Promise.all(connections.map((connection) => connection.check())),
      sleep(START_WAIT_MS),
    ]);
    const { unavailable } = await agent.inspect();
    if (!unavailable || connections.some(({ state }) => state === "connecting")) return;
    if (connections.every(({ state }) => state === "connected")) throw new StartupError(unavailable);
    notice(`The agent ${name} cannot run yet. ${unavailable}`);
  };
  await Promise.all([...agents].map(start));
}
