import { once } from "node:events";
import { createServer } from "node:http";
import { expect } from "@playwright/test";
import { test } from "./support/fixtures";
import { button, card, queueRows, ready, section } from "./support/pages";

const store = (label, value) => ({ name: "store", args: { label, value } });

test("markup from a model or a tool stays text: nothing runs and nothing is fetched", async ({
  site,
  visit,
}) => {
  const fetched = [];
  const outside = createServer((request, response) => response.end(String(fetched.push(request.url))));
  await once(outside.listen(0, "127.0.0.1"), "listening");
  const origin = `http://127.0.0.1:${outside.address().port}`;
  const markup = [
    "<script>window.ran = true</script>",
    `<img src="${origin}/img" onerror="window.ran = true">`,
    `<iframe src="${origin}/frame"></iframe>`,
    `![chart](${origin}/markdown) ![own](/icon.svg?leak) [press](javascript:window.ran=true) [docs](${origin}/docs)`,
  ].join("\n\n");
  const { id } = await site.run(
    { toolCalls: [{ name: "echo", args: { text: markup } }] },
    { text: markup, toolCalls: [store(markup, { [markup]: markup })] },
  );
  const [action] = await site.waiting(1);
  const page = await visit("Ana", "/threads");
  const complaints = [];
  page.on(
    "console",
    (message) => /Content Security Policy/.test(message.text()) && complaints.push(message.text()),
  );

  for (const path of [`/timeline/${id}`, `/chat/${id}`, `/inbox/${action.id}`]) {
    await page.goto(path);
    const main = page.getByRole("main");
    await expect(main).toContainText("<script>window.ran = true</script>");
    if (!path.startsWith("/timeline")) {
      await expect(main).toContainText("[Image not loaded: chart]");
      await expect(main.getByRole("link", { name: "docs", exact: true })).toHaveAttribute(
        "rel",
        /noreferrer/,
      );
    }
    await expect(main.locator("img, iframe, script:not([nonce]), [href^=javascript]")).toHaveCount(0);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  }
  expect(complaints).toEqual([]);

  await test.step("the policy would stop markup that got through", async () => {
    await page.evaluate((html) => document.body.insertAdjacentHTML("beforeend", html), markup);
    await expect.poll(() => complaints.length).toBeGreaterThanOrEqual(3);
    expect(await page.evaluate(() => window.ran)).toBeUndefined();
  });
  outside.close();
  expect(fetched).toEqual([]);
});

test("hidden characters are shown, and a huge or deep argument hides nothing", async ({ site, visit }) => {
  const huge = `${`${"x".repeat(1199)} `.repeat(874)}THE END`;
  const deep = Array.from({ length: 50 }).reduce((inner) => ({ inner }), "THE BOTTOM");
  await site.propose(store("report\u202efdp.exe", { "pay\u200bee": "a\u0000b\u{e0041}" }));
  await site.propose(store("deep", deep));
  await site.propose(store("huge", huge));
  const page = await visit("Ana", "/inbox");
  const args = section(page, "Arguments");

  await ready(page, "Store reportU+202Efdp.exe");
  await expect(queueRows(page).first()).toContainText("reportU+202Efdp.exe");
  await expect(args).toContainText("payU+200BeeaU+0000bU+E0041");
  expect(await page.getByRole("main").innerText()).not.toMatch(/[\u202e\u200b]/);

  await page.keyboard.press("j");
  await ready(page, "Store deep");
  await expect(args.getByText("THE BOTTOM")).toBeVisible();
  await button(page, "Edit").click();
  await page.getByLabel("Value").fill(JSON.stringify(deep).replace("BOTTOM", "FLOOR"));
  await expect(section(page, "Your changes").getByRole("insertion")).toHaveText("FLOOR");

  await queueRows(page).last().click();
  await ready(page, "Store huge");
  await expect(args).not.toContainText("THE END");
  await button(page, /^Show 1,046,407 more characters/).click();
  await expect(args).toContainText("THE END");
  await button(page, "Edit").click();
  await page.getByLabel("Label", { exact: true }).fill("edited");
  await button(page, "Approve with changes").click();
  await expect(card(page)).toContainText("Succeeded");
  expect(site.effects().map(({ args }) => [args.label, args.value === huge])).toEqual([["edited", true]]);
  // The tool has run, but a megabyte does not fit in the model's next request.
  await expect.poll(() => site.mock.refusals).toContain("Input is too long for requested model.");
  await site.reset();
  site.mock.refusals.length = 0;
});
