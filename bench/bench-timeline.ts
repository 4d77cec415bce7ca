import { fileURLToPath } from "node:url";
import { chromium, type Page } from "@playwright/test";
import { PROGRAMS, provideProgram } from "@/scripts/steps/programs.mjs";
import { call, plan } from "@/test/harness/plan-model";
import { createDatabase } from "@/test/harness/postgres";
import { apiClient, spawnCommand } from "@/test/harness/process";
import { until } from "@/test/harness/until";
import { median, ms, percentile, printTable, timed } from "./measure";

const TOKEN = "a-token-for-a-scratch-database-only";
const CALLS = 22;
/** A message, a reply that makes the calls, and a last reply. */
const STEPS_PER_TURN = CALLS + 3;

/** The time of each of 100 frames, with a key pressed or a screenful scrolled in each. */
function frameTimes(page: Page, doing: "keys" | "scrolling"): Promise<number[]> {
  return page.evaluate(async (doing) => {
    const list = document.querySelector("[aria-label=Timeline]");
    const painted = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const samples = [];
    for (let frame = 0; frame < 100; frame++) {
      const began = performance.now();
      if (doing === "scrolling") list.scrollBy(0, -list.clientHeight / 4);
      else document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "k", bubbles: true }));
      await painted();
      samples.push(performance.now() - began);
    }
    return samples;
  }, doing);
}

export async function benchTimeline(serverUrl: string, quick: boolean): Promise<void> {
  const steps = quick ? 1_000 : 5_000;
  const app = spawnCommand(["start"], {
    DATABASE_URL: await createDatabase(serverUrl),
    COUNTERSIGN_SECRET: TOKEN,
    COUNTERSIGN_ADMIN_TOKEN: TOKEN,
    COUNTERSIGN_CONFIG: fileURLToPath(new URL("countersign.config.ts", import.meta.url)),
  });
  const url = await app.ready;
  const api = apiClient(url, TOKEN);
  console.log(`Growing a thread of ${steps} steps`);
  const message = plan(Array.from({ length: CALLS }, () => call("look")));
  const { id } = (await api.post("/threads", { agent: "long", message })).body;
  for (let made = STEPS_PER_TURN; ; made += STEPS_PER_TURN) {
    await until("the turn ends", async () => (await api.get(`/threads/${id}`)).body.status === "idle");
    if (made >= steps) break;
    await api.post(`/threads/${id}/messages`, { message });
  }

  const browser = await chromium.launch({ executablePath: await provideProgram(PROGRAMS.chromium) });
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    extraHTTPHeaders: { authorization: `Bearer ${TOKEN}` },
  });
  const open = async () => {
    await page.goto(`${url}/timeline/${id}`);
    await page.waitForSelector("[aria-label='Fork from here']", { state: "attached" });
  };
  await open();
  const opening = await timed(open);
  // Through the DOM, since Playwright's own locators slow down with the size of the page.
  await page.waitForFunction(
    (steps) => {
      const list = document.querySelector("[aria-label=Timeline]");
      list.querySelector<HTMLElement>(":scope > div > button[aria-disabled=false]")?.click();
      return list.querySelectorAll("[id^=step-]").length >= steps;
    },
    steps,
    { timeout: 120_000 },
  );
  const selection = () => page.evaluate(() => document.querySelector("[id^=step-][aria-current=true]").id);
  const before = await selection();
  const keys = await frameTimes(page, "keys");
  if ((await selection()) === before) throw new Error("The keys did not move the selection");
  const scrolling = await frameTimes(page, "scrolling");
  await browser.close();
  await app.kill("SIGTERM");
  const spread = (samples: number[]): string => `${ms(median(samples))} / ${ms(percentile(samples, 0.95))}`;
  printTable([
    [
      `A timeline of ${steps.toLocaleString("en")} steps`,
      "Opening it",
      "A key press, median / p95",
      "A frame of scrolling, median / p95",
    ],
    ["With every step loaded", ms(opening), spread(keys), spread(scrolling)],
  ]);
}
