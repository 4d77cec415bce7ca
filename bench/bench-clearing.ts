import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { ready } from "@/e2e/support/pages";
import { PROGRAMS, provideProgram } from "@/scripts/steps/programs.mjs";
import { call, plan } from "@/test/harness/plan-model";
import { createDatabase } from "@/test/harness/postgres";
import { apiClient, spawnCommand } from "@/test/harness/process";
import { until } from "@/test/harness/until";
import { median, ms, printTable, timed } from "./measure";

const TOKEN = "a-token-for-a-scratch-database-only";
const CARDS = 20;

/** Approves each card by key as soon as the page allows it. */
export async function benchClearing(serverUrl: string): Promise<void> {
  const app = spawnCommand(["start"], {
    DATABASE_URL: await createDatabase(serverUrl),
    COUNTERSIGN_SECRET: TOKEN,
    COUNTERSIGN_ADMIN_TOKEN: TOKEN,
    COUNTERSIGN_CONFIG: fileURLToPath(new URL("countersign.config.ts", import.meta.url)),
  });
  const url = await app.ready;
  const api = apiClient(url, TOKEN);
  const pending = async () => (await api.get("/actions?status=pending")).body.items;
  const browser = await chromium.launch({ executablePath: await provideProgram(PROGRAMS.chromium) });
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    extraHTTPHeaders: { authorization: `Bearer ${TOKEN}` },
  });
  const times = [];
  for (let round = 0; round < 3; round++) {
    for (let card = 0; card < CARDS; card++)
      await api.post("/threads", { agent: "load", message: plan(call("pay", { amount: card + 1 })) });
    await until("the cards are there", async () => (await pending()).length === CARDS);
    await page.goto(`${url}/inbox`);
    await ready(page, "");
    async function clear(): Promise<void> {
      for (let card = 0; card < CARDS; card++) {
        await ready(page, "");
        const id = await page.evaluate(() => document.querySelector("article").id);
        await page.keyboard.press("a");
        await page.waitForFunction((id) => !document.querySelector(`#${id} footer [aria-disabled]`), id);
      }
      await until("the server has every approval", async () => (await pending()).length === 0);
    }
    times.push(await timed(clear));
  }
  await browser.close();
  await app.kill("SIGTERM");
  printTable([
    ["Clearing the inbox by keyboard", "Median of 3"],
    [`${CARDS} cards`, ms(median(times))],
  ]);
}
