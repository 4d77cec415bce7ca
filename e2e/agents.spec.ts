import { execFile } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { promisify } from "node:util";
import { expect, type Page, test } from "@playwright/test";
import { analyst } from "../examples/analyst/agent";
import { tips } from "../examples/tips/agent";
import { playConfig } from "../test/bedrock-mock/play-demo";
import { latch } from "../test/harness/until";
import { startMcpHttpServer } from "../test/mcp-http-server";
import { MOVIELENS_FIXTURE } from "../test/movielens-fixture";
import { checkAccessibility } from "./support/checks";
import { button, card, ready, signUp } from "./support/pages";
import { type Site, startSite } from "./support/site";

const folder = mkdtempSync(join(tmpdir(), "countersign-agents-"));
let remote: Awaited<ReturnType<typeof startMcpHttpServer>>;
let site: Site;
let page: Page;

test.describe.configure({ mode: "serial" });

test.beforeAll(async ({ browser }) => {
  remote = await startMcpHttpServer();
  const added = {
    remote: { mcpServers: { docs: { url: remote.url } }, interruptOn: { echo: false } },
    broken: { mcpServers: { gone: { command: "no-such-program" } } },
  };
  const config = join(folder, "config.ts");
  writeFileSync(
    config,
    `import examples from ${JSON.stringify(resolve("examples/countersign.config.ts"))};
    export default { agents: { ...examples.agents, ...${JSON.stringify(added)} } };`,
  );
  site = await startSite({
    settings: { COUNTERSIGN_CONFIG: config, COUNTERSIGN_DATA_DIR: folder },
    respond: playConfig({ agents: { analyst, tips } }),
  });
  page = await (await browser.newContext({ baseURL: site.url })).newPage();
  await signUp(page, (await site.api("/invites", { role: "admin" })).url, "Ada");
});

test.afterAll(async () => {
  await site.close();
  await remote.stop();
  rmSync(folder, { recursive: true });
  expect(site.mock.refusals).toEqual([]);
});

const log = () => page.getByRole("log");
const row = (text) => page.getByRole("main").getByRole("listitem").filter({ hasText: text }).first();

async function ask(agent, message) {
  await page.goto(`/chat?agent=${agent}`);
  await expect(page.getByRole("radio", { checked: true })).toBeEnabled();
  await page.getByLabel("Message").fill(message);
  await button(page, "Send").click();
  await expect(page).toHaveURL(/\/chat\/./);
  return page.url().split("/").at(-1);
}

test("the Agents page shows each tool's rule and each server's state, and an admin signs in", async () => {
  await page.getByRole("link", { name: "Agents" }).click();
  await expect(row(/^broken/)).toContainText("Unavailable");
  await expect(row(/^remote/)).toContainText("Needs sign-in");
  await checkAccessibility(page);
  await row(/^support/).click();
  await expect(row("issue_refund")).toContainText("Needs approval");
  await expect(row("lookup_order")).toContainText("Runs unasked");
  await checkAccessibility(page);

  await page.goto("/agents/tips");
  await page.getByRole("main").getByRole("link", { name: "New chat" }).click();
  await expect(page.getByRole("radio", { name: /^tips/ })).toBeChecked();

  await page.goto("/agents/broken");
  await expect(row("gone")).toContainText("no-such-program could not be started");

  await page.goto("/agents/remote");
  const visited = [];
  page.on("request", (request) => visited.push(request.url()));
  await button(page, "Sign in to docs").click();
  await expect(page.getByText("Signed in.")).toBeVisible();
  await expect(row("docs")).toContainText("Connected");
  await expect(row("get-sum")).toContainText("Needs approval");
  const seen = visited.join() + (await page.content());
  expect(remote.provider.issued.map((token) => seen.includes(token))).toEqual([false, false]);
  await checkAccessibility(page);
  await button(page, "Sign out of docs").click();
  await expect(row("docs")).toContainText("Needs sign-in");
});

test("an MCP tool's schema makes its edit form", async () => {
  await ask("tips", tips.suggestions[0]);
  await ready(page, "Split $64");
  await card(page).getByRole("button", { name: /^Edit/ }).click();
  await card(page)
    .getByLabel(/^People/i)
    .fill("2");
  await card(page)
    .getByRole("button", { name: /^Approve/ })
    .click();
  await expect(log()).toContainText("Split between 2, that is $37.76 each");
});

test("the analyst answers in two model calls, with its SQL, a table, a chart and the cost", async () => {
  await ask("analyst", analyst.suggestions[0]);
  await expect(log()).toContainText("Run npm run movielens");
  for (const [name, text] of Object.entries(MOVIELENS_FIXTURE)) writeFileSync(join(folder, name), text);
  const command = ["scripts/run-ts.mjs", "examples/analyst/movielens/main.ts", "--from", folder];
  await promisify(execFile)(process.execPath, command, {
    env: { ...process.env, COUNTERSIGN_DATA_DIR: folder },
  });

  const id = await ask("analyst", analyst.suggestions[0]);
  await expect(log().locator("pre")).toContainText("FROM movie_genres");
  await expect(log().getByRole("row")).toHaveText([/genre/, "Drama4", "Comedy3", /Anim/, /Docu/, /Romance/]);
  await expect(log().getByRole("img", { name: "Bar chart of movies" })).toBeVisible();
  await checkAccessibility(page);
  await page.getByRole("button", { name: /tokens · \$0\.00\d/ }).click();
  await expect(page.getByRole("dialog")).toContainText(/Model calls2.*Estimated cost\$/);

  await page.goto(`/timeline/${id}`);
  await page
    .getByRole("region", { name: "Step", exact: true })
    .getByRole("button", { name: /tokens · \$/ })
    .click();
  await expect(page.getByRole("main")).toContainText(
    `Output tokens${site.mock.requests.at(-1).usage.outputTokens}`,
  );
});

test("a stream that breaks is replaced, not doubled", async () => {
  const [first, second] = [latch(), latch()];
  site.mock.queue({ text: "Once upon a", breakWith: "reset", holdUntil: first.opened });
  site.mock.queue({ text: "Once upon a time", holdUntil: second.opened });
  await ask("support", "Tell me a story");
  const draft = page.getByRole("region", { name: "Conversation" }).getByText("Once");
  await expect(draft).toHaveText("Once upon a");
  first.open();
  await expect(draft).toHaveText("Once upon a time");
  second.open();
  await expect(log().getByText("Once")).toHaveText("Once upon a time");
  await expect(draft).toHaveCount(1);
});
