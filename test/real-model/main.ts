// COUNTERSIGN_MODEL=provider:id npm run test:model
// Takes the support example through an approval, an edit and a rejection, in a browser, on a real model.

import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { chromium, expect } from "@playwright/test";
import { button, card, say, signUp, startChat } from "@/e2e/support/pages";
import { PROGRAMS, provideProgram } from "@/scripts/steps/programs.mjs";
import { apiClient, spawnCommand } from "../harness/process";

const { COUNTERSIGN_MODEL } = process.env;
if (!COUNTERSIGN_MODEL) {
  console.error("Set COUNTERSIGN_MODEL, and its provider's credentials. docs/bedrock.md has examples.");
  process.exit(1);
}

/** A small model on a small machine reads its first prompt for minutes. */
const PATIENCE = { timeout: 15 * 60_000, intervals: [500] };
const NUDGES = 3;

const dataDir = mkdtempSync(join(tmpdir(), "countersign-model-"));
const token = randomUUID();
const aws = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith("AWS_")));
const settings = { COUNTERSIGN_MODEL, COUNTERSIGN_DATA_DIR: dataDir, COUNTERSIGN_ADMIN_TOKEN: token };
const app = spawnCommand(["start"], { ...aws, ...settings }, { cwd: dataDir });
const url = await app.ready;
const api = apiClient(url, token);
const read = async (path) => (await api.get(path)).body;
const browser = await chromium.launch({ executablePath: await provideProgram(PROGRAMS.chromium) });
const page = await browser.newPage({ baseURL: url, viewport: { width: 1440, height: 900 } });

/** Waits until the thread has come to rest after `act`, and gives the action that it waits on, if any. */
async function after(act: () => Promise<unknown>) {
  await act();
  const path = `/threads/${page.url().split("/").at(-1)}`;
  await expect.poll(async () => (await read(path)).status, PATIENCE).not.toBe("running");
  const { id, status, error } = await read(path);
  if (status === "failed") throw new Error(`The run failed: ${error}`);
  return (await read(`/actions?status=pending&threadId=${id}`)).items[0];
}

async function send(press: () => Promise<unknown>) {
  // Its answer comes once the thread is due again.
  const answered = page.waitForResponse((response) => "next-action" in response.request().headers());
  await press();
  await answered;
}

/** A model may ask first, or talk instead of acting. */
async function getProposal(order: string) {
  const request = `Refund $10 on order ${order}, it came late.`;
  await page.goto("/chat");
  let action = await after(() => startChat(page, request, "support"));
  for (let nudge = 0; action?.tool !== "issue_refund"; nudge++) {
    if (nudge === NUDGES) throw new Error("The model did not propose a refund.");
    const words = `Yes. Call issue_refund now. ${request}`;
    if (action) await page.getByLabel("Your answer").first().fill(words);
    action = await after(() =>
      send(() => (action ? button(page, "Send the answer").first().click() : say(page, words))),
    );
  }
  return action;
}

const STORIES = {
  async approval(press, { currentArgs }) {
    await press("Approve");
    return { status: "succeeded", executedArgs: currentArgs };
  },
  async edit(press, { currentArgs }, own) {
    await own.getByRole("button", { name: "Edit" }).click();
    await own.getByLabel("Amount").fill("4");
    await press("Approve with changes");
    return { status: "succeeded", executedArgs: { ...currentArgs, amount: 4 } };
  },
  async rejection(press, _action, own) {
    await own.getByRole("button", { name: "Reject" }).click();
    await own.getByRole("button", { name: "Outside the refund window" }).click();
    await press("Reject");
    return { status: "rejected", executedArgs: null };
  },
};

try {
  await signUp(page, (await api.post("/invites", { role: "reviewer" })).body.url, "Ana");
  for (const [index, [name, story]] of Object.entries(STORIES).entries()) {
    console.log(`\nThe ${name}`);
    try {
      const action = await getProposal(String(1042 + index));
      const own = card(page).and(page.locator(`#action-${action.id}`));
      const press = (name) => after(() => send(() => own.getByRole("button", { name, exact: true }).click()));
      const expected = await story(press, action, own);
      expect(await read(`/actions/${action.id}`)).toMatchObject(expected);
      console.log("Passed");
    } catch (error) {
      console.log(`Failed: ${error.message}`);
      process.exitCode = 1;
    }
    // What the model said is for a person to judge.
    console.log(await page.getByRole("log").innerText());
    await page.screenshot({ path: `test-results/real-model-${name}.png` });
  }
} finally {
  await browser.close();
  await app.kill("SIGTERM");
  rmSync(dataDir, { recursive: true, force: true });
}
process.exit();
