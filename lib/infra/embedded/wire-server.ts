import type { Socket } from "node:net";
import type { PGlite } from "@electric-sql/pglite";

const PROTOCOL_3 = 196608;

/** The first byte of the messages that we look at. */
const code = (letter: string): number => letter.charCodeAt(0);
const NOTIFICATION = code("A");
const COMMAND_COMPLETE = code("C");
const READY_FOR_QUERY = code("Z");
const IDLE = code("I");
const TERMINATE = code("X");

const SYNC = Buffer.from([code("S"), 0, 0, 0, 4]);
const AUTHENTICATED = Buffer.from([code("R"), 0, 0, 0, 8, 0, 0, 0, 0, READY_FOR_QUERY, 0, 0, 0, 5, IDLE]);

export type WireServer = { accept(socket: Socket): void; close(): Promise<void> };

/**
 * Lets many Postgres clients share PGlite's one session. A client has the session to itself from its first
 * message until the database is idle again, which is the end of its statement or transaction.
 */
export function createWireServer(pglite: PGlite): WireServer {
  const clients = new Map<Socket, Promise<void>>();
  const listeners = new Set<Socket>();
  let queue: Promise<void> = Promise.resolve();
  let closed = false;

  function takeTurn(): Promise<() => void> {
    return new Promise((granted) => {
      queue = queue.then(() => new Promise((release) => granted(release)));
    });
  }

  /** Runs one message and says whether the database is idle afterwards. */
  async function execute(socket: Socket, message: Buffer): Promise<boolean> {
    const chunks: Buffer[] = [];
    await pglite.execProtocolRawStream(message, { onRawData: (data) => chunks.push(Buffer.from(data)) });
    const output = Buffer.concat(chunks);
    const replies: Buffer[] = [];
    let idle = false;
    for (let start = 0; start < output.length; ) {
      const reply = output.subarray(start, start + 1 + output.readInt32BE(start + 1));
      start += reply.length;
      if (reply[0] === NOTIFICATION) {
        for (const listener of listeners) if (listener.writable) listener.write(reply);
        continue;
      }
      if (reply[0] === COMMAND_COMPLETE && reply.toString("latin1", 5) === "LISTEN\0") listeners.add(socket);
      if (reply[0] === READY_FOR_QUERY) idle = reply[5] === IDLE;
      replies.push(reply);
    }
    if (socket.writable && replies.length > 0) socket.write(Buffer.concat(replies));
    return idle;
  }

  /** Undoes whatever a client left half done, in a transaction or in the middle of a statement. */
  async function abandon(socket: Socket): Promise<void> {
    // A Sync would commit a statement that was executed outside a transaction, so roll back first.
    await pglite.exec("ROLLBACK").catch(() => {});
    await execute(socket, SYNC);
    await pglite.exec("ROLLBACK");
  }

  async function serve(socket: Socket): Promise<void> {
    let release: (() => void) | undefined;
    try {
      for await (const message of readMessages(socket)) {
        if (message[0] === TERMINATE) break;
        release ??= await takeTurn();
        if (await execute(socket, message)) {
          release();
          release = undefined;
        }
      }
    } catch {
      // The client went away.
    } finally {
      listeners.delete(socket);
      socket.destroy();
      if (release) await abandon(socket).finally(release);
      clients.delete(socket);
    }
  }

  return {
    accept(socket) {
      socket.on("error", () => {});
      if (closed) socket.destroy();
      else clients.set(socket, serve(socket));
    },
    async close() {
      closed = true;
      for (const socket of clients.keys()) socket.destroy();
      await Promise.all(clients.values());
    },
  };
}

/** Answers the start-up handshake, then yields whole messages. */
async function* readMessages(socket: Socket): AsyncGenerator<Buffer> {
  let started = false;
  let chunks: Buffer[] = [];
  let held = 0;
  let needed = 5;
  for await (const chunk of socket as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    held += chunk.length;
    if (held < needed) continue;
    let buffer = Buffer.concat(chunks);
    for (;;) {
      needed = buffer.length < 5 ? 5 : started ? 1 + buffer.readInt32BE(1) : buffer.readInt32BE(0);
      if (needed < 5) return;
      if (buffer.length < needed) break;
      const message = buffer.subarray(0, needed);
      buffer = buffer.subarray(needed);
      if (started) yield message;
      else {
        started = message.readInt32BE(4) === PROTOCOL_3;
        // Anything else asks for encryption, which a private socket does not need.
        socket.write(started ? AUTHENTICATED : "N");
      }
    }
    chunks = [buffer];
    held = buffer.length;
  }
}
