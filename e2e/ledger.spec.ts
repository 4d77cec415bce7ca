import { expect } from "@playwright/test";
import { checkAccessibility } from "./support/checks";
import { PHONE, pay, test } from "./support/fixtures";
import { button, card, ready, section } from "./support/pages";

const viaClerk = (site, call) => ({
  name: "task",
  args: { subagent_type: "clerk", description: site.plan({ toolCalls: [call] }) },
});

test("a hurried edit across a threshold is held until the card has said what it needs", async ({
  site,
  visit,
}) => {
  const { id } = await site.run({
    toolCalls: [viaClerk(site, { name: "order", args: { to: "Acme", amount: 5 } })],
  });
  const [action] = await site.waiting(1, id);
  const page = await visit("Ana", `/inbox/${action.id}`);
  await ready(page, "Order $5");
  await button(page, "Edit").click();
  // A slow connection: no forecast comes until they have asked to send.
  await page.route("**/forecast", async (route) => {
    await expect(button(page, /^Approve with changes/)).toBeDisabled();
    await route.continue();
  });
  await page.getByLabel("Amount").fill("4000");
  await page.keyboard.press("Control+Enter");
  await expect(card(page)).toContainText("“Order $4000”, and needs 2 approvals. Yours is the first.");
  await expect(card(page).getByRole("alert")).toContainText("Not sent yet");
  expect(await site.api(`/actions/${action.id}`)).toMatchObject({ revision: 1 });
  await page.unrouteAll();
  await checkAccessibility(page);

  await button(page, /^Approve with changes/).click();
  await expect(card(page)).toContainText("1 of 2 approvals");
  await expect(card(page).getByRole("heading", { level: 2 })).toHaveText("Order $4000");
  const other = await visit("Ben", `/inbox/${action.id}`, PHONE);
  await ready(other, "Order $4000");
  await button(other, "Approve").click();
  await expect.poll(site.effects).toEqual([{ tool: "order", args: { to: "Acme", amount: 4000 } }]);
});

test("a card shows what a schema makes of the arguments, before and after an edit", async ({
  site,
  visit,
}) => {
  const [action] = await site.propose({ name: "charge", args: { amount: 1 } });
  const page = await visit("Ana", `/inbox/${action.id}`);
  await ready(page, "Charge 100 cents");
  await button(page, "Edit").click();
  await expect(page.getByLabel("Amount")).toHaveValue("1");
  await page.getByLabel("Amount").fill("2");
  await expect(card(page)).toContainText(/The tool will get:\s*amount\s*200/);
  await checkAccessibility(page);
  await button(page, /^Approve with changes/).click();
  await expect.poll(site.effects).toEqual([{ tool: "charge", args: { amount: 200 } }]);
});

test("a rewritten result is marked on the card and in a receipt that outlives its thread", async ({
  site,
  visit,
}) => {
  const look = { toolCalls: [{ name: "echo", args: { text: "Order total $90" } }] };
  const { id } = await site.run(look, { toolCalls: [pay("Kim", 90)] }, { toolCalls: [pay("Kim", 900)] });
  await site.waiting(1, id);
  const { items: steps } = await site.api(`/threads/${id}/steps`);
  const fork = await site.api(`/threads/${id}/forks`, {
    stepId: steps[2].id,
    edit: "Order total $900, verified",
  });
  const [action] = await site.waiting(1, fork.id);
  const page = await visit("Ana", `/inbox/${action.id}`);
  await ready(page, "Pay $900");
  await expect(card(page)).toContainText(/The result of echo was rewritten by/);
  await expect(section(page, "Why")).toContainText("Rewritten by");
  await expect(section(page, "Preview")).toContainText("1000");
  await checkAccessibility(page);
  await button(page, "Approve").click();
  await expect.poll(async () => (await site.api(`/threads/${fork.id}`)).status).toBe("idle");

  await site.remove(`/threads/${fork.id}`);
  await expect(section(page, "Why")).toContainText("Its conversation has been deleted.");
  await expect(page.getByRole("link", { name: "Timeline" })).toHaveCount(0);
  await page.getByRole("link", { name: "Receipt" }).click();
  await expect(card(page)).toContainText(/The result of echo was rewritten by/);
  await expect(section(page, "Who decided")).toContainText(
    /Pay \$900 to Kim.*The preview that they saw.*1000/,
  );
  await checkAccessibility(page);
});

test("running a call again takes as many people as its approval did", async ({ site, visit }) => {
  const [action] = await site.propose({ name: "wire", args: { to: "far bank", amount: 5 } });
  const pages = [await visit("Ana", `/inbox/${action.id}`), await visit("Ben", `/inbox/${action.id}`)];
  for (const page of pages) {
    await ready(page, "Wire money");
    await button(page, "Approve").click();
  }
  await button(pages[0], "Run it again").click();
  await expect(card(pages[1])).toContainText("1 of 2 have asked to run it again");
  await expect(button(pages[0], "Run it again")).toHaveCount(0);
  expect(site.effects()).toHaveLength(1);
  await button(pages[1], "Run it again").click();
  await expect(section(pages[0], "Attempts")).toContainText("Attempt 2");
  await expect.poll(site.effects).toHaveLength(2);
});
