import pg from "pg";
import { EVENT_CHANNEL, type Notice, type Notices } from "./events";
import { log } from "./log";

const RECONNECT_MS = 500;

/** Holds the process's one LISTEN connection, and makes it again whenever it breaks. */
export async function listen(url: string): Promise<Notices & { close(): Promise<void> }> {
  const listeners = new Set<(notice: Notice) => void>();
  let client: pg.Client;
  let retry: NodeJS.Timeout | undefined;
  let closed = false;

  function deliver(read: () => Notice): void {
    try {
      const notice = read();
      for (const listener of listeners) listener(notice);
    } catch (error) {
      log.error({ err: error }, "A notice could not be delivered");
    }
  }

  async function connect(): Promise<void> {
    client = new pg.Client({ connectionString: url, keepAlive: true, connectionTimeoutMillis: 5_000 });
    client.on("error", (error) => log.debug({ err: error }, "The listening connection broke"));
    client.on("notification", ({ channel, payload = "" }) => {
      // The embedded database sends every channel to every listener.
      if (channel === EVENT_CHANNEL) deliver(() => JSON.parse(payload));
    });
    await client.connect();
    await client.query(`LISTEN ${EVENT_CHANNEL}`);
    client.once("end", reconnectSoon);
  }

  function reconnectSoon(): void {
    if (closed) return;
    retry = setTimeout(async () => {
      try {
        await connect();
        deliver(() => ({ type: "reconnected" }));
      } catch {
        void client.end();
        reconnectSoon();
      }
    }, RECONNECT_MS);
  }

  await connect();
  return {
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      closed = true;
      clearTimeout(retry);
      await client.end();
    },
  };
}
