import { expect } from "@playwright/test";
import { checkAccessibility } from "./support/checks";
import { PHONE, pay, test } from "./support/fixtures";
import { button, card, decisionButtons, queueRows, ready, section } from "./support/pages";

const shipment = {
  reference: "007",
  price: 20,
  speed: "standard",
  insured: false,
  note: "Leave at the door.\r\nRing twice.",
  address: { city: " Lyon ", zip: "69001" },
  items: [
    { sku: "A", count: 1 },
    { sku: "B", count: 2 },
  ],
  floor: 3,
};

test("an edit keeps types, questions doubtful numbers and survives leaving", async ({ site, visit }) => {
  await site.propose({ name: "ship", args: shipment });
  await site.propose(pay("Other"));
  const page = await visit("Ana", "/inbox");
  await ready(page, "Ship an order");
  await button(page, "Edit").click();
  const price = page.getByLabel("Price");
  const approve = button(page, /^Approve /);

  await price.fill("90,5");
  await expect(price.locator("..")).toContainText("Read as 90.5");
  await price.fill("1,250");
  await expect(price).toHaveAccessibleDescription(/can be read two ways/);
  await expect(approve).toBeDisabled();
  await page.keyboard.press("Control+Enter");
  await queueRows(page).last().click();
  await ready(page, "Other");
  await page.keyboard.press("k");
  await expect(price).toHaveValue("1,250");
  await button(page, "I mean 1250").click();
  await expect(price).toHaveValue("1250");
  await price.fill("1,250.50");

  await page.getByLabel("Speed").selectOption("express");
  await page.getByLabel("Insured").check();
  await page.getByLabel("Note").fill("Leave at the desk.\nRing twice.");
  await button(page, "Remove Items 1").click();
  await button(page, "Add to Items").click();
  await section(page, "Items 2").getByLabel("Sku").fill("12");
  await section(page, "Items 2").getByLabel("Count").fill("4");
  await button(page, "Clear Floor").click();
  await button(page, "Set Coupon").click();
  await page.getByRole("textbox", { name: "Coupon" }).fill("true");
  await expect(section(page, "Your changes").getByRole("insertion").filter({ hasText: "desk" })).toHaveText(
    "desk",
  );

  await page.getByLabel("Zip").fill("690");
  await approve.click();
  await expect(page.getByLabel("Zip")).toHaveAccessibleDescription(/5 characters/);
  await expect(page.getByLabel("Zip")).toBeFocused();
  await checkAccessibility(page);

  await page.getByRole("tab", { name: "JSON" }).click();
  const raw = page.getByLabel("Arguments as JSON");
  const text = await raw.inputValue();
  await raw.fill(text.slice(1));
  await expect(raw).toHaveAccessibleDescription(/not valid JSON/);
  await expect(approve).toBeDisabled();
  await raw.fill(text.replace('"690"', '"01234"'));
  await page.getByRole("tab", { name: "Form" }).click();
  await expect(page.getByLabel("Zip")).toHaveValue("01234");
  await approve.click();

  const args = {
    reference: "007",
    price: 1250.5,
    speed: "express",
    insured: true,
    note: "Leave at the desk.\r\nRing twice.",
    address: { city: " Lyon ", zip: "01234" },
    items: [
      { sku: "B", count: 2 },
      { sku: "12", count: 4 },
    ],
    coupon: "true",
    floor: null,
  };
  await expect.poll(site.effects).toEqual([{ tool: "ship", args }]);
  await page.reload();
  await expect(section(page, "Decisions")).toContainText("address.zip69001→01234");
});

test("two reviewers see each other, and the slower one keeps their draft", async ({ site, visit }) => {
  const [action] = await site.propose(pay("Acme", 100));
  const ana = await visit("Ana", `/inbox/${action.id}`);
  const ben = await visit("Ben", `/inbox/${action.id}`);
  await expect(ana.getByText("Ben is here too")).toBeVisible();
  await expect(ben.getByText("Ana is here too")).toBeVisible();

  await button(ben, "Edit").click();
  await ben.getByLabel("Amount").fill("60");
  await button(ana, "Approve").click();
  const draft = section(ben, "Your unsent draft");
  await expect(draft).toContainText("Ana approved before you sent yours.");
  await expect(draft).toContainText("amount100→60");
  await expect(decisionButtons(ben)).toHaveCount(0);
  await expect(section(ben, "Result")).toContainText("Paid Acme");
  await checkAccessibility(ben);
  expect(site.effects()).toEqual([{ tool: "pay", args: { to: "Acme", amount: 100 } }]);

  await test.step("a rule's own decisions and no others, from two people", async () => {
    await site.propose({ name: "wire", args: { to: "Birch", amount: 900 } });
    for (const page of [ana, ben]) await button(page, "Go to the next").click();
    await ready(ana, "Wire money to Birch");
    await expect(decisionButtons(ana)).toHaveText([/Approve/, /Reject/]);
    await ana.keyboard.press("e");
    await expect(ana.getByRole("form")).toHaveCount(0);
    await ana.keyboard.press("Escape");
    await ready(ana, "Wire money to Birch");
    await ana.keyboard.press("a");
    await expect(card(ben)).toContainText("1 of 2 approvals");
    await expect(decisionButtons(ana)).toHaveText([/Reject/]);
    await expect(ben.getByText("Ana is here too")).toBeVisible();
    await ana.getByRole("link", { name: "Threads" }).click();
    await expect(ben.getByText("Ana is here too")).toBeHidden();
    await button(ben, "Approve").click();
    await expect.poll(site.effects).toHaveLength(2);
  });

  await test.step("an edit that arrives while a form is open must be looked at first", async () => {
    await site.propose({ name: "grant", args: { to: "Cedar", amount: 500 } });
    for (const page of [ana, ben]) {
      await page.getByRole("link", { name: /^Inbox/ }).click();
      await ready(page, "Give a grant");
      await button(page, "Edit").click();
    }
    await ana.getByLabel("Amount").fill("900");
    await button(ana, "Approve with changes").click();
    await expect(card(ben)).toContainText("Someone else edited these arguments");
    await expect(button(ben, "Approve unchanged")).toBeDisabled();
    await button(ben, "I have checked").click();
    await button(ben, "Approve unchanged").click();
    await expect.poll(() => site.effects()[2]).toEqual({ tool: "grant", args: { to: "Cedar", amount: 900 } });
  });
});

test("a reviewer decides on a phone", async ({ site, visit }) => {
  await site.propose({ name: "ship", args: shipment });
  await site.propose(pay("Acme"));
  const page = await visit("Ana", "/inbox", PHONE);
  await expect(queueRows(page)).toHaveCount(2);
  await checkAccessibility(page);
  await queueRows(page).first().tap();
  await ready(page, "Ship an order");
  for (const each of await decisionButtons(page).all()) await expect(each).toBeInViewport({ ratio: 1 });
  await checkAccessibility(page);
  await button(page, "Edit").tap();
  await page.getByLabel("Price").fill("15");
  await checkAccessibility(page);
  await button(page, "Approve with changes").tap();
  await expect.poll(site.effects).toEqual([{ tool: "ship", args: { ...shipment, price: 15 } }]);

  await page.getByRole("link", { name: "Back to the queue" }).tap();
  await expect(queueRows(page)).toHaveCount(1);
  await queueRows(page).tap();
  await button(page, "Reject").tap();
  await button(page, "Too much").tap();
  await button(page, "Reject").tap();
  await expect(card(page)).toContainText("Ana rejected");
  await page.getByRole("link", { name: "Chat" }).tap();
  await expect(page.getByRole("log")).toContainText("Ana rejected");
  await checkAccessibility(page);
  await button(page, "Menu").tap();
  await page.getByRole("link", { name: "New chat" }).tap();
  await expect(page.getByLabel("Message")).toBeVisible();
});
