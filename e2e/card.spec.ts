import { expect } from "@playwright/test";
import { checkAccessibility } from "./support/checks";
import { pay, test } from "./support/fixtures";
import { button, card, queueRows, ready, section } from "./support/pages";

test("the card says why, and compares a second attempt with the rejected one", async ({ site, visit }) => {
  const task = site.plan(
    { toolCalls: [{ name: "echo", args: { text: "Invoice 7 is for $80" } }] },
    { text: "The invoice is **due**.", toolCalls: [pay("Acme Ltd", 800)] },
    { toolCalls: [pay("Acme Inc", 80)] },
  );
  const { message } = await site.run({
    toolCalls: [{ name: "task", args: { subagent_type: "clerk", description: task } }],
  });
  const page = await visit("Ana", "/inbox");
  await ready(page, "Pay $800 to Acme Ltd");
  await expect(card(page)).toContainText("workshop › clerk");
  for (const text of [message, task, "Invoice 7 is for $80", "The invoice is due."]) {
    await expect(section(page, "Why")).toContainText(text);
  }
  await expect(section(page, "Preview")).toContainText("balance1000→200");
  await button(page, "Show raw call").click();
  await expect(section(page, "Arguments")).toContainText('"amount": 800');

  await button(page, "Reject").click();
  await button(page, "Too much").click();
  await checkAccessibility(page);
  await button(page, "Reject").click();
  await expect(section(page, "Decisions")).toContainText(/Ana rejected.*Too much/);
  await button(page, "Go to the next").click();
  const attempt = section(page, "Since the previous attempt");
  await expect(attempt.getByRole("deletion")).toHaveText(["Ltd", "800"]);
  await expect(attempt.getByRole("insertion")).toHaveText(["Inc", "80"]);
  await expect(section(page, "Earlier on this thread")).toContainText(
    "Pay $800 to Acme LtdAna rejected: Too much",
  );
  await checkAccessibility(page);

  await button(page, "Approve").click();
  await expect(section(page, "Result")).toContainText("Paid Acme Inc");
  await page.getByRole("link", { name: "Chat", exact: true }).click();
  await expect(
    page
      .getByRole("log")
      .getByRole("listitem")
      .filter({ hasText: /^Call of task/ }),
  ).toContainText("The invoice is due.");
});

test("file tools show the file before and after, and all that a delete removes", async ({ site, visit }) => {
  const write = (file_path, content) => ({ name: "write_file", args: { file_path, content } });
  const policy = `${"An unchanged line\n".repeat(30)}Refund within 30 days`;
  await site.run(
    {
      toolCalls: [
        write("/docs/policy.md", policy),
        write("/docs/old/.draft", "x"),
        write("/docs-too.md", "x"),
      ],
    },
    {
      toolCalls: [
        { name: "edit_file", args: { file_path: "/docs/policy.md", old_string: "30", new_string: "14" } },
      ],
    },
    { toolCalls: [write("/docs/policy.md", "Refund within 21 days")] },
    { toolCalls: [{ name: "delete", args: { file_path: "/docs" } }] },
  );
  const page = await visit("Ana", "/inbox");
  const files = section(page, "Files");
  await expect(files).toContainText("New file");
  for (const { id } of await site.waiting(3)) await site.api(`/actions/${id}/decision`, { type: "approve" });

  await queueRows(page).filter({ hasText: "Edit file" }).click();
  await expect(files.getByRole("deletion")).toHaveText("30");
  await expect(files.getByRole("insertion")).toHaveText("14");
  await expect(files.getByText("An unchanged line")).toHaveCount(3);
  await button(page, "Show 27 unchanged lines").click();
  await expect(files.getByText("An unchanged line")).toHaveCount(30);
  await button(page, "Edit").click();
  await page.getByRole("textbox", { name: "New string" }).fill("7");
  await expect(files.getByRole("insertion")).toHaveText("7");
  await checkAccessibility(page);
  await button(page, "Approve with changes").click();

  await queueRows(page).filter({ hasText: "Write file" }).click();
  await expect(files.locator("[data-line=removed]").last()).toContainText("Refund within 7 days");
  await button(page, "Approve").click();
  await queueRows(page).filter({ hasText: "Delete" }).click();
  await expect(files).toContainText("Removes 2 files/docs/old/.draft\n/docs/policy.md");
});

test("a preview that fails or hangs does not block the decision, and the outcome follows", async ({
  site,
  visit,
}) => {
  for (const to of [
    "hung preview",
    "broken preview",
    "closed account",
    "slow bank",
    "closed account",
    "Last",
  ])
    await site.propose(pay(to));
  const page = await visit("Ana", "/inbox");
  await ready(page, "hung preview");
  await expect(section(page, "Preview")).toContainText(/Loading|took more than/);
  await page.keyboard.press("a");
  await ready(page, "broken preview");
  await expect(section(page, "Preview")).toContainText("No preview: The ledger is offline.");
  await page.keyboard.press("a");
  await ready(page, "closed account");
  await button(page, "Approve").click();
  await expect(section(page, "Error")).toContainText("That account is closed.");
  await button(page, "Go to the next").click();
  await ready(page, "slow bank");
  await button(page, "Approve").click();
  await expect(card(page)).toContainText("The tool is running.");

  await queueRows(page).filter({ hasText: "closed account" }).last().click();
  await ready(page, "closed account");
  await page.keyboard.press("a");
  await ready(page, "Last");
  const news = page.getByRole("listitem").filter({ hasText: "A call that you approved failed" });
  await news.getByRole("button", { name: "View" }).click();
  await expect(section(page, "Error")).toContainText("That account is closed.");
});

test("an unknown outcome goes to the top, and a person says what happened", async ({ site, visit }) => {
  await site.propose(pay("Older"));
  const page = await visit("Ana", "/inbox");
  for (const [choice, record] of [
    ["It happened", "Ana said that it happened"],
    ["It did not", "Ana said that it did not happen"],
  ]) {
    const runs = site.effects().length;
    const [action] = await site.propose(pay("slow bank"));
    await site.api(`/actions/${action.id}/decision`, { type: "approve" });
    await expect.poll(site.effects).toHaveLength(runs + 1);
    await site.api(`/threads/${action.threadId}/stop`, {});
    await expect(queueRows(page)).toHaveText([/slow bank.*Outcome unknown/, /Older/], { timeout: 30_000 });
    await queueRows(page).first().click();
    await expect(card(page)).toContainText("no result came back");
    await checkAccessibility(page);
    await button(page, choice).click();
    await expect(section(page, "Decisions")).toContainText(record);
  }
  expect(site.effects()).toHaveLength(2);
});
