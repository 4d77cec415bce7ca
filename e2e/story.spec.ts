import { expect, test } from "@playwright/test";
import { checkAccessibility } from "./support/checks";
import { card, decisionButtons, queueRows, signUp } from "./support/pages";
import { startSite } from "./support/site";

test("the first day: sign up, chat, review through a crash, and fork", async ({ browser }) => {
  test.slow();
  const site = await startSite({ bundledExamples: true });
  const context = await browser.newContext({ baseURL: site.url });
  const chat = await context.newPage();
  try {
    await test.step("every page asks to sign in, and the printed link creates the admin once", async () => {
      for (const path of ["/chat", "/inbox", "/inbox/x", "/timeline/x", "/threads", "/people"]) {
        await chat.goto(path);
        await expect(chat).toHaveURL(`/sign-in?next=${encodeURIComponent(path)}`);
      }
      await expect(chat.getByText("There is no admin yet")).toBeVisible();
      await checkAccessibility(chat);
      const link = await site.firstAdminLink();
      await signUp(chat, link, "Ada");
      await chat.goto(link);
      await expect(chat.getByText("This link no longer works")).toBeVisible();
    });

    const inbox = await context.newPage();
    await inbox.goto("/inbox");
    await expect(inbox.getByText("Nothing is waiting")).toBeVisible();

    await test.step("the agent looks the order up, asks, and proposes a refund", async () => {
      await chat.goto("/chat");
      await chat.getByRole("radio", { name: /^support/ }).check();
      await expect(chat.getByText("Demo model")).toHaveCount(0);
      await checkAccessibility(chat);
      await chat.getByLabel("Message").fill("Order 1042 arrived broken, please refund it.");
      await chat.keyboard.press("Enter");
      await expect(chat.getByText("2 headphones, $180")).toBeVisible();
      await expect(card(chat)).toContainText("Are both headphones broken");
      await chat.getByLabel("Your answer").fill("Yes, both");
      await chat.getByRole("button", { name: "Send the answer" }).click();
      await expect(card(chat)).toContainText("Refund $180 on order 1042");
      await checkAccessibility(chat);
    });
    const source = new URL(chat.url()).pathname.split("/").at(-1);

    await test.step("the inbox shows it without a reload", async () => {
      await queueRows(inbox).filter({ hasText: "Refund $180 on order 1042" }).click();
      await expect(card(inbox)).toContainText("Refund $180 on order 1042");
      await expect(decisionButtons(inbox)).toHaveText([/Approve/, /Edit/, /Reject/, /Supply result/]);
      await expect(inbox).toHaveTitle(/^\(1\) Inbox/);
      await inbox.getByRole("button", { name: "Edit" }).click();
      await inbox.getByLabel("Amount").fill("90");
      await expect(inbox.getByRole("group", { name: "Your changes" })).toContainText("amount180→90");
      await expect(inbox.getByRole("group", { name: "Preview" })).toContainText("$180→$90");
    });

    await test.step("after kill -9 it is still there, and deciding it works", async () => {
      await site.kill();
      await expect(inbox.getByText("The connection to the server is lost")).toBeVisible();
      await inbox.getByRole("button", { name: "Approve with changes" }).click();
      await expect(card(inbox).getByRole("alert")).toContainText("The server did not answer");
      await site.start();
      await expect(inbox.getByText("The connection to the server is lost")).toBeHidden();
      await inbox.reload();
      await expect(inbox.getByLabel("Amount")).toHaveValue("90");
      await inbox.getByRole("button", { name: "Approve with changes" }).click();
      await expect(card(inbox)).toContainText("Succeeded");
      await expect(inbox.getByRole("group", { name: "Decisions" })).toContainText(
        /Ada edited and approved.*180→90/,
      );
      await expect(chat.getByText("I have refunded $90 on order 1042")).toBeVisible();
    });

    await test.step("a fork at the proposal asks afresh and leaves its source as it was", async () => {
      const before = await site.api(`/threads/${source}/steps`);
      await chat.getByRole("link", { name: "Timeline" }).click();
      await chat.getByRole("button", { name: "issue_refund" }).click();
      await chat.getByRole("button", { name: "Fork this step" }).click();
      await expect(chat.getByRole("list", { name: "Effects" })).toContainText("on order 1042");
      await checkAccessibility(chat);
      await chat.getByRole("button", { name: "Create fork" }).click();
      await expect(card(chat)).toContainText("already ran in the thread that this one was forked from");
      expect(chat.url()).not.toContain(source);
      await chat.getByRole("button", { name: "Reject" }).click();
      await chat.getByRole("button", { name: "Needs a photo of the damage" }).click();
      await chat.getByRole("button", { name: "Reject" }).click();
      await expect(
        chat.getByText("The refund was not issued. A reviewer rejected it: Needs a photo"),
      ).toBeVisible();
      expect(await site.api(`/threads/${source}/steps`)).toEqual(before);

      await chat.getByLabel("Message").fill("What is left on order 1042?");
      await chat.getByRole("button", { name: "Send" }).click();
      await expect(chat.getByText("$90 has been refunded, and $90 is left")).toBeVisible();
      await chat.goto(`/timeline/${source}`);
      await expect(chat.getByRole("list", { name: "Branches" }).getByRole("listitem")).toHaveCount(2);
      await checkAccessibility(chat);
    });

    await test.step("with no model set, chat says that it is a demo", async () => {
      await site.kill();
      await site.start({ COUNTERSIGN_MODEL: "" });
      await chat.goto("/chat");
      await chat.getByRole("button", { name: /Demo model/ }).click();
      await expect(chat.getByText("COUNTERSIGN_MODEL=bedrock:")).toBeVisible();
    });

    await test.step("signing out ends every tab, and signing in returns to the page", async () => {
      const page = new URL(inbox.url()).pathname;
      await chat.getByRole("button", { name: "Sign out" }).click();
      await expect(inbox).toHaveURL(/\/sign-in/);
      await inbox.getByLabel("Email").fill("ada@example.com");
      await inbox.getByLabel("Password").fill("not the password");
      await inbox.getByRole("button", { name: "Sign in" }).click();
      await expect(inbox.getByRole("main").getByRole("alert")).toBeVisible();
      await inbox.getByLabel("Password").fill("Ada's password");
      await inbox.getByRole("button", { name: "Sign in" }).click();
      await expect(inbox).toHaveURL(page);
    });
    expect(site.mock.refusals).toEqual([]);
  } finally {
    await context.close();
    await site.close();
  }
});
