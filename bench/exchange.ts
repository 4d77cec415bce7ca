import { EventEmitter, once } from "node:events";
import { apiClient, watchEvents } from "@/test/harness/process";

export const TOKEN = "a-token-for-a-scratch-database-only";
const PATIENCE_MS = 120_000;

type Action = { id: string; createdAt: string };

/** A message, a gated call, its approval and the reply. `onProposal` is called just before the approval is sent. */
export type Exchange = (
  agent: string,
  message: string,
  onProposal: (action: Action) => void,
) => Promise<void>;

/** A client of ours over HTTP, which follows the event stream as a page does. */
export async function openClient(url: string): Promise<Exchange> {
  const api = apiClient(url, TOKEN);
  const heard = new EventEmitter().setMaxListeners(0);
  await watchEvents(url, TOKEN, (event) => heard.emit(`${event.type} ${event.threadId}`));

  async function send(path: string, body?: object) {
    const answer = await api.send(body ? "POST" : "GET", path, body);
    if (answer.status >= 300) throw new Error(`${answer.status} ${answer.body.error?.message}`);
    return answer.body;
  }

  /** Reads again after each such event, until there is something to read. */
  async function follow(event: string, read: () => Promise<unknown>) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const next = once(heard, event, { signal });
      next.catch(() => {});
      const value = await read();
      if (value) return value;
      await next;
    }
  }

  return async (agent, message, onProposal) => {
    const { id } = await send("/threads", { agent, message });
    const action = (await follow(
      `action ${id}`,
      async () => (await send(`/actions?threadId=${id}`)).items[0],
    )) as Action;
    onProposal(action);
    await send(`/actions/${action.id}/decision`, { type: "approve" });
    await follow(`thread ${id}`, async () => {
      const { status, error } = await send(`/threads/${id}`);
      if (error) throw new Error(error);
      return status === "idle";
    });
  };
}

/** Keeps `inFlight` going until `count` are done, and gives how many that makes a second. */
export async function throughput(
  count: number,
  inFlight: number,
  work: () => Promise<unknown>,
): Promise<number> {
  const began = performance.now();
  let left = count;
  async function keepOneGoing(): Promise<void> {
    while (left-- > 0) await work();
  }
  await Promise.all(Array.from({ length: inFlight }, keepOneGoing));
  return (count * 1000) / (performance.now() - began);
}
