import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { checkAccessibility } from "./support/checks";
import { PHONE, pay, test } from "./support/fixtures";
import { button, card, section } from "./support/pages";

const steps = (page) => page.getByRole("list", { name: "Steps", exact: true });
const row = (page, name) => steps(page).getByRole("button", { name });
const detail = (page) => page.getByRole("region", { name: "Step", exact: true });
const conversation = (page) => page.getByRole("region", { name: "Conversation" });
const write = (content) => ({ name: "write_file", args: { file_path: "/notes.txt", content } });
const echo = (text) => ({ name: "echo", args: { text } });

async function decide(site, threadId, decision) {
  const [action] = await site.waiting(1, threadId);
  await site.api(`/actions/${action.id}/decision`, decision);
}

const idle = (site, id) => expect.poll(async () => (await site.api(`/threads/${id}`)).status).toBe("idle");

test("a thread is followed live, explored, forked, compared, exported and deleted", async ({
  site,
  visit,
}) => {
  const task = {
    name: "task",
    args: { subagent_type: "clerk", description: site.plan({ toolCalls: [pay("Acme", 40)] }) },
  };
  const { id } = await site.run(
    { toolCalls: [task, echo("beside it")] },
    { toolCalls: [write("Paid Acme")] },
    { text: "All settled." },
  );
  const page = await visit("Ada", `/timeline/${id}`);

  await test.step("steps arrive nested and side by side, each with its decision", async () => {
    await expect(page.getByRole("list", { name: "The subagent's steps" })).toContainText("Pending");
    await decide(site, id, { type: "edit", args: { to: "Acme", amount: 25 } });
    await decide(site, id, { type: "approve" });
    await expect(detail(page)).toContainText("All settled.");
    await expect(row(page, /Pay \$\d+ to Acme/)).toContainText(/Admin token edited and approved.*waited/);
    const [left, right] = await Promise.all(
      [/clerk/, /beside it/].map((name) => row(page, name).boundingBox()),
    );
    expect(right.y).toBe(left.y);
  });

  await test.step("keys move through the steps, and each has a link and a state", async () => {
    await page.keyboard.press("k");
    await expect(section(page, "What this step changed").locator("[data-line=added]")).toContainText(
      "Paid Acme",
    );
    await expect(page).toHaveURL(/\?step=/);
    await page.reload();
    await section(page, "The state after it").getByRole("button", { name: "/notes.txt" }).click();
    await expect(section(page, "The state after it")).toContainText("Paid Acme");
    await checkAccessibility(page);
    await row(page, /Pay \$\d+ to Acme/).click();
    await expect(detail(page).locator("ins")).toHaveText("25");
    await expect(section(page, "Result")).not.toContainText("A reviewer edited");
    await page.keyboard.press("ArrowDown");
    await expect(detail(page).getByRole("heading", { name: "The subagent's reply" })).toBeVisible();
  });

  await test.step("the raw checkpoints name their nodes and writes", async () => {
    await page.getByRole("switch", { name: "Raw checkpoints" }).check();
    await page
      .getByRole("list", { name: "Checkpoints" })
      .getByRole("button", { name: "model_request" })
      .first()
      .click();
    await expect(section(page, "Writes of model_request")).toContainText("All settled.");
    await page.getByRole("switch", { name: "Raw checkpoints" }).uncheck();
  });

  await test.step("in chat, an edited call's line gives the arguments that ran", async () => {
    const chat = await visit("Ada", `/chat/${id}`);
    await expect(conversation(chat)).toContainText(/Acme, 25\s*Edited/);
    await chat.close();
  });

  await test.step("a decision inside the subagent is made differently in a fork", async () => {
    await row(page, /Pay \$\d+ to Acme/).click();
    await page.keyboard.press("f");
    await expect(page.getByRole("list", { name: "Effects" }).getByRole("listitem")).toHaveText([/to Acme/]);
    await expect(page.getByRole("radio", { name: "Go on with a new message" })).toHaveCount(0);
    await page.getByLabel("Name (optional)").fill("Without paying");
    await button(page, "Create fork").click();
    await card(page).getByRole("button", { name: "Reject" }).click();
    await card(page).getByRole("button", { name: "Reject" }).click();
    await expect(conversation(page)).toContainText("Done.");
    expect(site.effects()).toHaveLength(1);
  });
  const forkId = page.url().split("/").at(-1);

  await test.step("the two branches are compared from where they part", async () => {
    await idle(site, forkId);
    await page.goto(`/timeline/${id}`);
    await page.getByRole("link", { name: "Compare with Without paying" }).click();
    await expect(page.getByRole("article")).toHaveText([/edited and approved.*All settled/, /Ada rejected/]);
    await expect(page.getByRole("main")).toContainText("only in the first");
    await checkAccessibility(page);
  });

  await test.step("the source is exported and deleted, and the fork stays whole", async () => {
    await page.goto(`/timeline/${id}`);
    await button(page, "More for this thread").click();
    const download = page.waitForEvent("download");
    await page.getByRole("menuitem", { name: "Export as Markdown" }).click();
    expect(readFileSync(await (await download).path(), "utf8")).toContain("All settled.");
    await button(page, "More for this thread").click();
    await page.getByRole("menuitem", { name: "Delete" }).click();
    await button(page, "Delete thread").click();
    await expect(page).toHaveURL("/threads");

    const phone = await visit("Ada", `/timeline/${forkId}`, PHONE);
    // A tap that comes before the page's code is lost. One that counts takes the list away.
    await expect(async () => {
      if (await steps(phone).isVisible()) await row(phone, /beside it/).tap({ timeout: 1000 });
      await expect(detail(phone)).toContainText("Inherited", { timeout: 1000 });
    }).toPass();
    await checkAccessibility(phone);
    await button(phone, "Back to the steps").tap();
    await expect(steps(phone)).toBeVisible();
  });
});

test("in chat, changing a message and regenerating a reply make versions to switch between", async ({
  site,
  visit,
}) => {
  const { id } = await site.run({ text: "First try" }, { text: "Second try" });
  await idle(site, id);
  const page = await visit("Ada", `/chat/${id}`);
  await button(page, "Regenerate this reply").click();
  await button(page, "Create fork").click();
  await expect(conversation(page)).toContainText(/Second try.*2 of 2/);
  await page.getByRole("link", { name: "Previous version" }).click();
  await expect(conversation(page)).toContainText(/First try.*1 of 2/);

  await button(page, "Rewrite this").click();
  await page.getByLabel("New text").fill(site.plan({ text: "Another matter" }));
  await button(page, "Create fork").click();
  await expect(conversation(page)).toContainText(/2 of 2.*Another matter/);
  await expect(conversation(page)).not.toContainText("try");
});

test("a link reaches an old step of a long thread, and the list grows from there", async ({
  site,
  visit,
}) => {
  const batch = (n) => ({ toolCalls: Array.from({ length: 40 }, (_, i) => echo(`call ${n}.${i}.`)) });
  const { id } = await site.run(...[0, 1, 2, 3].map(batch), { text: "The end" });
  await idle(site, id);
  const { items } = await site.api(`/threads/${id}/steps?limit=5`);
  const page = await visit("Ada", `/timeline/${id}?step=${items[2].id}`);
  await expect(detail(page)).toContainText("call 0.0.");
  await expect(row(page, "The end")).toHaveCount(0);
  await expect(section(page, "What this step changed")).toBeVisible();
  await button(page, "Show later steps").click();
  await expect(row(page, "The end")).toHaveCount(1);
  await expect(steps(page).locator("[aria-current]")).toHaveCount(166);
});
