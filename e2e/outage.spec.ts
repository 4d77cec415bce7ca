import { expect, test } from "@playwright/test";
import { findPostgres, NO_POSTGRES, startPostgres } from "../test/harness/postgres";
import { pay } from "./support/fixtures";
import { button, card, queueRows, ready, section, signUp } from "./support/pages";
import { startSite } from "./support/site";

test.skip(!findPostgres() && !process.env.CI, NO_POSTGRES);

test("an open page follows a worker's death and a database restart", async ({ page }) => {
  test.slow();
  const postgres = await startPostgres();
  const site = await startSite({ settings: { DATABASE_URL: postgres.url, COUNTERSIGN_WORKER: "off" } });
  const banner = page.getByText("No worker is running");
  let worker: ReturnType<typeof site.startWorker>;
  try {
    await signUp(page, await site.firstAdminLink(), "Ada");
    await page.getByRole("link", { name: "Inbox" }).click();
    await site.run({ toolCalls: [pay("slow bank")] });
    await expect(banner).toBeVisible();
    worker = site.startWorker();
    await expect(banner).toBeHidden({ timeout: 30_000 });

    await ready(page, "slow bank");
    await button(page, "Approve").click();
    await expect.poll(site.effects).toHaveLength(1);
    await worker.kill();
    await expect(banner).toBeVisible({ timeout: 30_000 });
    worker = site.startWorker();
    await button(page, "Run it again").click({ timeout: 30_000 });
    await expect(section(page, "Decisions")).toContainText("Ada asked to run it again");
    await expect.poll(site.effects).toHaveLength(2);

    await postgres.stop();
    await page.reload();
    await expect(page.getByText("This page could not be shown")).toBeVisible();
    await postgres.start();
    await expect(card(page)).toContainText("slow bank", { timeout: 30_000 });
    await site.propose(pay("Afterwards"));
    await expect(queueRows(page).last()).toContainText("Afterwards");
  } finally {
    await worker?.kill();
    await site.close();
    await postgres.close();
  }
});
