import { expect, type Page } from "@playwright/test";

export const card = (page: Page) => page.getByRole("article");
export const section = (page: Page, name: string) => page.getByRole("group", { name, exact: true });
export const button = (page: Page, name: string | RegExp) => page.getByRole("button", { name, exact: true });
export const queueRows = (page: Page) =>
  page.getByRole("list", { name: "Actions", exact: true }).getByRole("link");
export const decisionButtons = (page: Page) =>
  card(page).getByRole("button", { name: /^(Approve|Edit|Reject|Supply)/ });

/** Waits until the card shows this action and has been on screen long enough to approve. */
export async function ready(page: Page, summary: string) {
  // On each frame, where `expect` would back off to once a second.
  await page.waitForFunction(
    (text) =>
      [...document.querySelectorAll("article")].some(
        (article) =>
          article.querySelector("[role=heading]").textContent.includes(text) &&
          article.querySelector("footer [aria-disabled=false]")?.textContent.includes("Approve"),
      ),
    summary,
  );
}

export async function signUp(page: Page, link: string, name: string) {
  await page.goto(link);
  await page.getByLabel("Name").fill(name);
  await page.getByLabel("Email").fill(`${name.toLowerCase()}@example.com`);
  await page.getByLabel("Password").fill(`${name}'s password`);
  await button(page, "Create account").click();
  await expect(page.getByRole("navigation", { name: "Main" })).toContainText(name);
}

export const conversation = (page: Page) => page.getByRole("region", { name: "Conversation" });

export async function say(page: Page, message: string) {
  await page.getByLabel("Message").fill(message);
  await button(page, "Send").click();
}

export async function startChat(page: Page, message: string, agent = "workshop") {
  await page.getByRole("radio", { name: new RegExp(`^${agent}`) }).check();
  await say(page, message);
  await expect(page).toHaveURL(/\/chat\/./);
}
