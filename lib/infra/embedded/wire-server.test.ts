import { once } from "node:events";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { dataFolder } from "@/test/harness/scratch";
import { startEmbeddedDatabase } from "./embedded-database";

let embedded;
let pool;
let folder;

beforeAll(async () => {
  folder = dataFolder();
  embedded = await startEmbeddedDatabase(folder);
  pool = new pg.Pool({ connectionString: embedded.url, max: 8 });
  await pool.query("CREATE TABLE items (id int PRIMARY KEY, body text, bytes bytea)");
});
afterAll(async () => {
  await pool.end();
  await embedded.close();
});

async function connect() {
  const client = new pg.Client(embedded.url).on("error", () => {});
  await client.connect();
  return client;
}

const has = async (id) => (await pool.query("SELECT FROM items WHERE id = $1", [id])).rowCount === 1;

test("every query gets its own answer while other connections hit errors", async () => {
  const bad = ["SELEC 1", "SELECT 1 / 0", "SELECT $1::int", "SELECT * FROM nowhere"];
  const clients = await Promise.all(bad.map(connect));
  const failing = clients.map(async (client, i) => {
    for (let n = 0; n < 50; n++) {
      await expect(client.query(bad[i], i === 2 ? ["not a number"] : undefined)).rejects.toMatchObject({
        severity: "ERROR",
      });
    }
    await client.end();
  });
  const numbers = Array.from({ length: 300 }, (_, n) => n);
  const answers = numbers.map(async (n) => (await pool.query("SELECT $1::int AS n", [n])).rows[0].n);
  expect(await Promise.all(answers)).toEqual(numbers);
  await Promise.all(failing);
});

test("a query waits for another client's transaction, and is no part of it", async () => {
  const client = await connect();
  await client.query("BEGIN; INSERT INTO items VALUES (1)");
  const outside = pool.query("INSERT INTO items VALUES (2)");
  await expect(client.query("SELECT 1 / 0")).rejects.toThrow("division by zero");
  await client.query("ROLLBACK");
  await Promise.all([outside, client.end()]);
  expect([await has(1), await has(2)]).toEqual([false, true]);
});

test("a client that dies in a transaction leaves nothing behind and blocks nobody", async () => {
  const client = await connect();
  await client.query("BEGIN; INSERT INTO items VALUES (3)");
  client.connection.stream.destroy();
  expect(await has(3)).toBe(false);
});

test("a client that dies half way through a statement commits nothing", async () => {
  const { connection } = await connect();
  connection.removeAllListeners("commandComplete");
  connection.parse({ text: "INSERT INTO items VALUES (4)" });
  connection.bind({});
  connection.execute({});
  connection.flush();
  await once(connection, "commandComplete");
  connection.stream.destroy();
  expect(await has(4)).toBe(false);
});

test("large values go in and come out whole", async () => {
  const body = "é😀x".repeat(2_000_000);
  const bytes = Buffer.from(Array.from({ length: 3_000_000 }, (_, i) => i % 251));
  await pool.query("INSERT INTO items VALUES (5, $1, $2)", [body, bytes]);
  const [row] = (await pool.query("SELECT * FROM items WHERE id = 5")).rows;
  expect([row.body === body, bytes.equals(row.bytes)]).toEqual([true, true]);
});

test("every listener hears a notification when it commits, in order, and never one that was rolled back", async () => {
  const listeners = await Promise.all([connect(), connect()]);
  const heard = listeners.map(() => []);
  for (const [i, listener] of listeners.entries()) {
    listener.on("notification", ({ payload }) => heard[i].push(payload));
    await listener.query("LISTEN news");
  }
  await pool.query("BEGIN; NOTIFY news, 'undone'; ROLLBACK");
  await pool.query("BEGIN; NOTIFY news, 'first'; COMMIT");
  await pool.query("SELECT pg_notify('news', $1)", ["second"]);
  await expect
    .poll(() => heard)
    .toEqual([
      ["first", "second"],
      ["first", "second"],
    ]);
  await Promise.all(listeners.map((listener) => listener.end()));
});

test("a second database on the same folder is refused, and the first goes on", async () => {
  await expect(startEmbeddedDatabase(folder)).rejects.toThrow(`is in use by process ${process.pid}`);
  expect(await has(2)).toBe(true);
});
