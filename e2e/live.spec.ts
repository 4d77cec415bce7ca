import { expect, type Page } from "@playwright/test";
import { pay, test } from "./support/fixtures";
import { button, card, queueRows, ready } from "./support/pages";

const INBOXES = Number(process.env.COUNTERSIGN_TEST_INBOXES ?? 4);

const count = (page: Page) => page.getByRole("link", { name: /^Inbox/ });

/** Notes each read of data that a page makes from now on, of the API or of the page itself. */
function reads(page: Page) {
  const paths: string[] = [];
  page.on("request", (request) => {
    const { pathname } = new URL(request.url());
    if (request.method() === "GET" && request.resourceType() === "fetch")
      paths.push(pathname.replace("/api/v1", ""));
  });
  return paths;
}

/** Opens a page, and waits for the reads that follow the opening of its stream. */
async function open(visit, name, path) {
  const page: Page = await visit(name, path);
  await page.waitForFunction(() => {
    const entries = performance.getEntriesByType("resource").filter(({ name }) => name.includes("/views/"));
    return (
      entries.length > 0 &&
      entries.every((entry) => entry.startTime + entry.duration < performance.now() - 500)
    );
  });
  return page;
}

test("a decision changes one row and the counts of every open inbox, and none reads the queue", async ({
  site,
  visit,
}) => {
  test.setTimeout(test.info().timeout + INBOXES * 10_000);
  const [kept] = await site.propose(pay("Acme"));
  const [decided] = await site.propose(pay("Birch"));
  const pages: Page[] = [];
  for (let i = 0; i < INBOXES; i++) pages.push(await open(visit, "Ana", `/inbox/${kept.id}`));
  const history = await open(visit, "Ben", `/inbox/${kept.id}?view=decided`);
  const member = await open(visit, "Mia", "/inbox");
  const made = [...pages, history, member].map(reads);

  await site.api(`/actions/${decided.id}/decision`, { type: "approve" });
  await expect(queueRows(history).first()).toContainText(/Birch.*Succeeded/);
  for (const page of pages) {
    await expect(queueRows(page)).toHaveText([/Acme/]);
    await expect(page.getByRole("heading", { level: 1 })).toHaveText("Inbox1");
    await expect(page).toHaveTitle("(1) Inbox · Countersign");
  }
  await site.propose(pay("Cedar"));
  for (const page of pages) {
    await expect(queueRows(page)).toHaveText([/Acme/, /Cedar/]);
    await expect(count(page)).toContainText("2");
  }
  await expect(member.getByText("Nothing is waiting")).toBeVisible();

  // An event that each page does read for. Whatever the others had caused would have been asked for by then.
  await site.api(`/actions/${kept.id}/decision`, { type: "reject" });
  for (const page of [...pages, history]) await expect(card(page)).toContainText("Rejected");
  for (const page of pages)
    await page.waitForFunction(() => {
      const last = performance.getEntriesByType("resource").at(-1);
      return last.startTime + last.duration < performance.now() - 500;
    });
  console.log(`${INBOXES} inboxes made ${made.flat().length} reads`);
  expect([...new Set(made.flat())]).toEqual([`/views/card/${kept.id}`]);
  expect(made.at(-1)).toEqual([]);
});

test("a slow read of the queue does not bring back a row that was decided meanwhile", async ({
  site,
  visit,
}) => {
  const [kept] = await site.propose(pay("Acme"));
  const [decided] = await site.propose(pay("Birch"));
  const page = await open(visit, "Ana", `/inbox/${kept.id}`);
  await page.route(
    "**/views/queue?tool=pay*",
    async (route) => {
      const response = await route.fetch();
      await site.api(`/actions/${decided.id}/decision`, { type: "reject" });
      await expect(count(page)).toContainText("1");
      await route.fulfill({ response });
    },
    { times: 1 },
  );
  await page.getByLabel("Tool").selectOption("pay");
  await expect(page).toHaveURL(/inbox\/.+tool=pay/);
  await expect(queueRows(page)).toHaveText([/Acme/]);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Inbox1");
});

test("without its stream a page follows its own decisions, and then catches up", async ({ site, visit }) => {
  const [first] = await site.propose(pay("Acme"));
  await site.propose(pay("Birch"));
  const page = await visit("Ana", "/threads");
  await page.route("**/api/v1/events", (route) => route.abort());
  await page.goto(`/inbox/${first.id}`);
  await expect(page.getByText("The connection to the server is lost")).toBeVisible();
  await ready(page, "Acme");
  await button(page, "Approve").click();
  await expect(queueRows(page)).toHaveText([/Birch/]);

  await site.propose(pay("Cedar"));
  // The first reads after the stream is back fail too.
  await page.route("**/views/*", (route) => route.abort());
  await page.unroute("**/api/v1/events");
  await expect(page.getByText("The queue may be out of date")).toBeVisible();
  await page.unrouteAll();
  await expect(queueRows(page)).toHaveText([/Birch/, /Cedar/]);
  await expect(count(page)).toContainText("2");
  await expect(page.getByRole("main").getByRole("alert")).toHaveCount(0);
});

test("Back shows a page as it is now, and a thread that is deleted elsewhere goes", async ({
  site,
  visit,
}) => {
  const [action] = await site.propose(pay("Acme"));
  const page = await open(visit, "Ana", `/inbox/${action.id}`);
  await page.getByRole("link", { name: "Chat", exact: true }).click();
  await expect(page).toHaveURL(/chat/);
  await site.api(`/actions/${action.id}/decision`, { type: "reject" });
  await expect(card(page)).toContainText("Rejected");
  await page.goBack();
  await expect(page.getByText("Nothing is waiting")).toBeVisible();
  await expect(card(page)).toContainText("Rejected");
  await page.goForward();
  await expect(page.getByRole("log")).toContainText("Done.");
  await site.remove(`/threads/${action.threadId}`);
  await expect(page.getByRole("heading", { name: "Not found" })).toBeVisible();
});
