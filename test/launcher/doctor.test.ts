import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startBedrockMock } from "../bedrock-mock/bedrock-mock";
import { freePort } from "../harness/postgres";
import { spawnCommand } from "../harness/process";
import { scratchFolder } from "../harness/scratch";

async function command(args, cwd, env = {}) {
  const child = spawnCommand(args, env, { cwd });
  return { code: await child.exited, said: child.stdout + child.stderr };
}

test("init writes a config once, which doctor finds sound, with its rule and its model", async () => {
  const cwd = scratchFolder();
  expect((await command(["init"], cwd)).code).toBe(0);
  const config = join(cwd, "countersign.config.ts");
  writeFileSync(config, `// Mine\n${readFileSync(config, "utf8")}`);
  expect(await command(["init"], cwd)).toMatchObject({
    code: 1,
    said: expect.stringContaining("exists already"),
  });
  expect(readFileSync(config, "utf8")).toMatch(/^\/\/ Mine/);

  const mock = await startBedrockMock(() => ({ text: "ready" }));
  onTestFinished(() => mock.close());
  const { code, said } = await command(["doctor", "--model"], cwd, mock.env);
  expect(said).toMatch(
    /announce +GATED: approve, edit, reject\n.*write_file +runs unasked.*ok +bedrock:\S+ answers/s,
  );
  expect([code, mock.refusals]).toEqual([0, []]);
});

test("doctor reports every fault that it finds, and fails", async () => {
  const cwd = scratchFolder();
  writeFileSync(
    join(cwd, "countersign.config.cjs"),
    'module.exports = { agents: { a: { mcpServers: { gone: { command: "no-such-program" } } } } };',
  );
  writeFileSync(join(cwd, ".env"), "DATABASE_URL=x\r\nCOUNTERSIGN_MODEL=x\r\nOTHER=x");
  const { code, said } = await command(["doctor"], cwd, {
    DATABASE_URL: `postgresql://127.0.0.1:${await freePort()}/db`,
  });
  expect(said).toMatch(/FAIL +Postgres at .*FAIL +The MCP server gone does not answer/s);
  expect(said).toContain(".env sets COUNTERSIGN_MODEL, but");
  expect(code).toBe(1);
});

test("a warning of Node's, such as the AWS SDK's, is one line of the log", async () => {
  const config = join(scratchFolder(), "countersign.config.mjs");
  writeFileSync(config, 'process.emitWarning("Old\\nNode"); export default { agents: { a: {} } };');
  const command = spawnCommand(["doctor"], {
    COUNTERSIGN_CONFIG: config,
    COUNTERSIGN_DATA_DIR: scratchFolder(),
  });
  await command.exited;
  expect(JSON.parse(command.stderr)).toMatchObject({ level: "warn", msg: "Old\nNode" });
});
