import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import pg from "pg";
import { generate } from "selfsigned";
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { Closers } from "@/lib/cli/closers";
import { backup } from "@/lib/cli/commands/backup";
import { restore } from "@/lib/cli/commands/restore";
import { connectDatabase } from "@/lib/infra/connect-database";
import { db, transaction } from "@/lib/infra/database";
import { notices } from "@/lib/infra/events";
import { verifyAudit } from "@/lib/server/audit/verify-audit";
import { findProgram, PROGRAMS } from "@/scripts/steps/programs.mjs";
import { useApp } from "../harness/app";
import { decideNext, pendingOf, run, stepsOf } from "../harness/drive";
import { admin } from "../harness/people";
import { call } from "../harness/plan-model";
import { createDatabase, findPostgres, startPgBouncer, startPostgres } from "../harness/postgres";
import { postgresUrl, scratchFolder } from "../harness/scratch";
import { paid, testTools } from "../harness/tools";

const app = useApp();
const HOUR = 3_600_000;

async function ask(url, text) {
  const client = new pg.Client(url);
  await client.connect();
  return (await client.query(text).finally(() => client.end())).rows;
}

async function start(env) {
  const { pay, effects } = testTools();
  await app.start({ tools: [pay], interruptOn: { pay: { expiresIn: "4h" } } }, env);
  return effects;
}

/** Goes through an approval, and checks its notices and its times on the way. */
async function works(env) {
  const effects = await start(env);
  const heard = [];
  notices.get().subscribe(({ type }) => heard.push(type));
  const id = await run(call("pay", { amount: 1 }));
  const [{ expiresAt, createdAt }] = await pendingOf(id);
  const hoursAway = (time) => (new Date(time).getTime() - Date.now()) / HOUR;
  expect([hoursAway(createdAt), hoursAway(expiresAt)]).toEqual([expect.closeTo(0, 1), expect.closeTo(4, 1)]);
  expect([await decideNext(id), effects]).toEqual(["idle", [paid(1)]]);
  await expect.poll(() => heard).toContain("live");
  return id;
}

async function command(act, file, url) {
  const closers = new Closers();
  vi.stubEnv("DATABASE_URL", url).stubEnv("COUNTERSIGN_DATA_DIR", app.dataDir);
  const printing = vi.spyOn(console, "log").mockImplementation(() => {});
  await act({ file }, closers).finally(async () => {
    await closers.close();
    vi.unstubAllEnvs();
    printing.mockRestore();
  });
}

describe.skipIf(!findPostgres())("Postgres as it is hosted", () => {
  test("no time depends on the session's zone, whatever options the URL has", async () => {
    await works({ DATABASE_URL: `${app.databaseUrl}?options=-c%20TimeZone%3DAmerica/St_Johns` });
    const createdAt = new Date("2030-01-02T03:04:05.678Z");
    await transaction((tx) => tx.user.update({ where: { id: admin.id }, data: { createdAt } }));
    expect(await ask(app.databaseUrl, `SELECT "createdAt" FROM users WHERE id = '${admin.id}'`)).toEqual([
      { createdAt },
    ]);
    expect(await db().$queryRaw`SELECT ${createdAt}::timestamptz AS "createdAt"`).toEqual([{ createdAt }]);
    await db().account.create({ data: { id: "a", accountId: "a", providerId: "a", userId: admin.id } });
    const joined = await db().account.findFirst({
      where: { user: { createdAt: { in: [createdAt] } } },
      include: { user: true },
    });
    expect(joined.user.createdAt).toEqual(createdAt);
  });

  test.skipIf(!findProgram(PROGRAMS.pgbouncer))(
    "PgBouncer works by session, and by transaction with a direct URL",
    async () => {
      const direct = await createDatabase(postgresUrl());
      const bouncer = await startPgBouncer(direct);
      onTestFinished(() => app.stop().then(bouncer.close));
      const pooled = bouncer.urlOf("pooled");
      await Promise.all([
        expect(connectDatabase(pooled)).rejects.toThrow("set COUNTERSIGN_DIRECT_DATABASE_URL"),
        expect(connectDatabase(direct, app.databaseUrl)).rejects.toThrow("give it the same database"),
      ]);
      await works({ DATABASE_URL: pooled, COUNTERSIGN_DIRECT_DATABASE_URL: direct });
      expect(
        await transaction(
          (tx) => tx.$queryRaw`SELECT current_setting('idle_in_transaction_session_timeout') AS limit`,
        ),
      ).toEqual([{ limit: "5s" }]);
      await works({ DATABASE_URL: bouncer.urlOf("kept") });
    },
  );

  test("a schema named after the user is backed up whole, or not at all, and restored into another", async () => {
    const asAdmin = await createDatabase(postgresUrl());
    const name = new URL(asAdmin).pathname.slice(1);
    await ask(
      asAdmin,
      `CREATE ROLE ${name} LOGIN; GRANT CREATE ON DATABASE ${name} TO ${name}; CREATE SCHEMA AUTHORIZATION ${name}`,
    );
    const url = asAdmin.replace("postgres@", `${name}@`);
    await expect(connectDatabase(`${url}?schema=other`)).rejects.toThrow("SET search_path = other");
    const id = await works({ DATABASE_URL: `${url}?schema=${name}` });
    const before = [await stepsOf(id), await verifyAudit(admin)];
    await app.stop();
    const file = join(scratchFolder(), "all.backup");
    await command(backup, file, url);

    for (const [harm, said] of [
      ["ALTER TABLE steps ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY", "row-level security"],
      ["ALTER TABLE threads SET SCHEMA graphile_worker", "public.threads was not found"],
    ]) {
      await ask(url, harm);
      await expect(command(backup, `${file}2`, url)).rejects.toThrow(said);
      expect(existsSync(`${file}2`)).toBe(false);
    }

    const target = await createDatabase(postgresUrl());
    await command(restore, file, target);
    // Release 1 ignored the parameter, so tables that are there already win.
    await start({ DATABASE_URL: `${target}?schema=other` });
    expect([await stepsOf(id), await verifyAudit(admin)]).toEqual(before);
  });

  describe("a TLS failure says what to set", () => {
    let server;
    let authority;
    beforeAll(async () => {
      const named = (value) => [{ name: "commonName", value }];
      const common = { keyType: "ec", algorithm: "sha256" };
      const root = await generate(named("Own authority"), {
        ...common,
        extensions: [{ name: "basicConstraints", cA: true }],
      });
      const leaf = await generate(named("localhost"), {
        ...common,
        ca: { key: root.private, cert: root.cert },
        extensions: [{ name: "subjectAltName", altNames: [{ type: 2, value: "localhost" }] }],
      });
      authority = join(scratchFolder(), "authority.pem");
      writeFileSync(authority, root.cert);
      const files = {
        "server.key": leaf.private,
        "server.crt": leaf.cert,
        "postgresql.auto.conf": "ssl = on",
        "pg_hba.conf": "hostssl all all 127.0.0.1/32 trust",
      };
      server = await startPostgres({ files });
    });
    afterAll(() => server?.close());

    test("and the advice works", async () => {
      const url = server.url.replace("127.0.0.1", "localhost");
      for (const [given, advice] of [
        [url, "add sslmode=verify-full to DATABASE_URL"],
        [`${url}?sslmode=verify-full`, "sslrootcert=FILE"],
        [`${url}?sslrootcert=${authority}x`, `names the file ${authority}x`],
        [`${postgresUrl()}?sslmode=verify-full`, "take sslmode out"],
      ])
        await expect.soft(connectDatabase(given)).rejects.toThrow(advice);
      const { prisma, close } = await connectDatabase(`${url}?sslmode=verify-full&sslrootcert=${authority}`);
      onTestFinished(close);
      expect(await prisma.$queryRaw`SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()`).toEqual([
        { ssl: true },
      ]);
    });
  });
});
