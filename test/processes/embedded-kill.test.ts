import { expect, onTestFinished, test } from "vitest";
import { apiClient, spawnCommand } from "../harness/process";
import { dataFolder } from "../harness/scratch";
import { until } from "../harness/until";
import { ADMIN_TOKEN, LEDGER_CONFIG } from "./cluster";

test("the embedded database loses no acknowledged write when it is killed under writes", async () => {
  const folder = dataFolder();
  const env = {
    COUNTERSIGN_DATA_DIR: folder,
    COUNTERSIGN_ADMIN_TOKEN: ADMIN_TOKEN,
    COUNTERSIGN_CONFIG: LEDGER_CONFIG,
    LEDGER: folder,
  };
  async function start() {
    const app = spawnCommand(["start"], env);
    onTestFinished(() => app.kill());
    return { app, api: apiClient(await app.ready, ADMIN_TOKEN) };
  }

  const created = [];
  const first = await start();
  const writers = Array.from({ length: 4 }, async () => {
    for (;;) created.push((await first.api.post("/threads", { agent: "test", message: "Hello" })).body.id);
  });
  const ended = Promise.allSettled(writers);
  await until("some threads are written", () => created.length >= 20);
  await first.app.kill();
  await ended;

  const { api } = await start();
  for (const id of created) {
    await expect.poll(async () => (await api.get(`/threads/${id}`)).body.status).toBe("idle");
    expect((await api.get(`/threads/${id}/steps`)).body.items.map((step) => step.text)).toEqual([
      "Hello",
      "Done",
    ]);
  }
  expect((await api.get("/audit/verify")).body.ok).toBe(true);
});
