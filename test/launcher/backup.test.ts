import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Closers } from "@/lib/cli/closers";
import { startRuntime } from "@/lib/cli/start-runtime";
import { checkBackupFile, writeBackupFile } from "@/lib/infra/backup/backup-file";
import { db } from "@/lib/infra/database";
import { missingMigrations } from "@/lib/infra/migrate";
import { readSettings } from "@/lib/infra/settings";
import { verifyAudit } from "@/lib/server/audit/verify-audit";
import { listMemories } from "@/lib/server/memories";
import { createThread } from "@/lib/server/threads/messages";
import { useApp } from "../harness/app";
import { actionsOf, decide, decideNext, fork, pendingOf, run, settled, stepsOf } from "../harness/drive";
import { admin } from "../harness/people";
import { call, delegate, PlanModel, plan } from "../harness/plan-model";
import { createDatabase } from "../harness/postgres";
import { spawnCommand } from "../harness/process";
import { dataFolder, postgresUrl, scratchFolder } from "../harness/scratch";
import { paid, testTools } from "../harness/tools";

const app = useApp({ embedded: true });

async function command(args, env) {
  const child = spawnCommand(args, env);
  return { code: await child.exited, said: child.stdout + child.stderr };
}

test("a backup of a running embedded installation goes on in another database", async () => {
  const { pay, effects } = testTools();
  const agent = { tools: [pay], interruptOn: { pay: true }, memory: ["/memories/notes.md"] };
  await app.start(agent);
  const attachments = [{ name: "all.bin", data: Buffer.from([0, 92, 255]).toString("base64") }];
  const message = plan(call("write_file", { file_path: "/memories/notes.md", content: "Likes tea" }));
  await settled((await createThread(admin, { agent: "test", message, attachments })).id);
  const id = await run(delegate("general-purpose", call("pay", { amount: 1, to: "\0\ud800 \\ 'é'" })));
  const forked = await fork(id, (await stepsOf(id)).at(-1));
  const approved = await run(call("pay", { amount: 2 }));
  await app.start(agent, { COUNTERSIGN_WORKER: "off" });
  await decide((await pendingOf(approved))[0]);
  const before = { steps: await stepsOf(forked), audit: await verifyAudit(admin) };

  const file = join(scratchFolder(), "all.backup");
  const source = { COUNTERSIGN_DATA_DIR: app.dataDir };
  expect(await command(["backup", file], source)).toMatchObject({
    code: 0,
    said: expect.stringMatching(/^Saved \d+ rows/),
  });
  await app.stop();

  const target = postgresUrl()
    ? { DATABASE_URL: await createDatabase(postgresUrl()), COUNTERSIGN_DATA_DIR: scratchFolder() }
    : { COUNTERSIGN_DATA_DIR: dataFolder() };
  const restored = await command(["restore", file], target);
  expect(restored).toMatchObject({
    code: 0,
    said: expect.stringMatching(/whether 1 approved action ran.*another secret/s),
  });
  expect(await command(["restore", file], target)).toMatchObject({
    code: 1,
    said: expect.stringContaining("is not empty"),
  });

  const closers = new Closers();
  onTestFinished(() => closers.close());
  const config = { agents: { test: { ...agent, model: new PlanModel() } } };
  await startRuntime(
    { settings: readSettings(target), origin: "http://127.0.0.1", config, notice() {} },
    closers,
  );
  expect(await stepsOf(forked)).toEqual(before.steps);
  expect((await listMemories(admin)).items).toMatchObject([{ text: "Likes tea" }]);
  expect([...(await db().attachment.findFirstOrThrow()).content]).toEqual([0, 92, 255]);
  expect(await verifyAudit(admin)).toMatchObject({ ok: true, count: before.audit.count + 1 });
  expect([await settled(approved), await actionsOf(approved)]).toMatchObject([
    "waiting",
    [{ status: "unknown" }],
  ]);
  expect([await decideNext(forked), effects]).toEqual(["idle", [paid(1, "\0\ud800 \\ 'é'")]]);
  expect(await pendingOf(await run(call("pay", { amount: 3 })))).toHaveLength(1);
});

test("a damaged, foreign or newer file is refused", async () => {
  const folder = scratchFolder();
  async function backupOf(name, lines) {
    await writeBackupFile(join(folder, name), lines);
    return join(folder, name);
  }
  const header = { countersignBackup: 1, migrations: [] };
  const whole = await backupOf("whole", [header, ["x".repeat(999)], { rows: 1 }]);
  expect(await checkBackupFile(whole)).toEqual(header);

  writeFileSync(join(folder, "cut"), readFileSync(whole).subarray(0, -6));
  writeFileSync(join(folder, "text"), "-- a pg_dump");
  for (const file of [
    join(folder, "cut"),
    join(folder, "text"),
    join(folder, "absent"),
    await backupOf("short", [header, ["x"]]),
  ]) {
    await expect(checkBackupFile(file)).rejects.toThrow("is not a whole backup");
  }
  await expect(
    checkBackupFile(await backupOf("newer", [{ countersignBackup: 2 }, { rows: 0 }])),
  ).rejects.toThrow("newer version");
  expect(() => missingMigrations([{ name: "9999_later", checksum: "" }])).toThrow("upgrade Countersign");
});
