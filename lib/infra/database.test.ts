import { once } from "node:events";
import { createServer } from "node:net";
import { PrismaPg } from "@prisma/adapter-pg";
import { expect, test } from "vitest";
import { createPool } from "./connect-database";
import { isOutage } from "./database";

test("a connection that is reset or refused is an outage, also in the words of Prisma's adapter", async () => {
  const server = createServer((socket) => socket.once("data", () => socket.resetAndDestroy()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const adapter = await new PrismaPg({ host: "127.0.0.1", port: server.address().port }).connect();
  const failure = () =>
    adapter.executeRaw({ sql: "SELECT 1", args: [], argTypes: [] }).catch((error) => error);
  const reset = await failure();
  await new Promise((closed) => server.close(closed));
  const refused = await failure();
  await adapter.dispose();

  expect([reset.message, refused.message]).toEqual(["ConnectionClosed", "DatabaseNotReachable"]);
  expect([reset, refused, new Error("duplicate key value")].map(isOutage)).toEqual([true, true, false]);
});

test("a connection that just ends is an outage, though pg gives that no code, and no wording makes one", async () => {
  const server = createServer((socket) => socket.once("data", () => socket.end()));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const pool = createPool({ url: `postgresql://nobody@127.0.0.1:${server.address().port}/none` }, 1);
  const ended = await pool.query("SELECT 1").catch((error) => error);
  await pool.end();
  const afterEnd = await pool.query("SELECT 1").catch((error) => error);
  server.close();
  expect([ended, afterEnd, new Error(ended.message)].map(isOutage)).toEqual([true, false, false]);
});
