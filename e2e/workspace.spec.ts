import { readFileSync } from "node:fs";
import { expect } from "@playwright/test";
import { checkAccessibility } from "./support/checks";
import { PHONE, test } from "./support/fixtures";
import { button, conversation, say, startChat } from "./support/pages";

const calls = (...toolCalls) => ({ toolCalls: toolCalls.map(([name, args]) => ({ name, args })) });
const todos = (...statuses) => [
  "write_todos",
  { todos: statuses.map((status, i) => ({ content: `Step ${i + 1}`, status })) },
];
const attach = (page, name, buffer) =>
  page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer });

test("files, todos, subagents, code and memory are all on show", async ({ site, visit }) => {
  let release: () => void;
  const holdUntil = new Promise((resolve) => (release = resolve));
  const code = 'const total = "<b>4</b>";';
  const errand = site.plan(calls(["read_file", { file_path: "/attachments/prices.csv" }]), {
    text: "It has one row.",
  });
  const message = site.plan(
    calls(todos("in_progress", "pending"), [
      "task",
      { subagent_type: "general-purpose", description: errand },
    ]),
    {
      text: "Now I will write it up",
      holdUntil,
      ...calls(
        todos("completed", "completed"),
        ["write_file", { file_path: "/report.md", content: "# Findings\n" }],
        ["write_file", { file_path: "/memories/AGENTS.md", content: "Prefers euros" }],
      ),
    },
    { text: `Here:\n\n\`\`\`ts\n${code}\n\`\`\`` },
  );
  const page = await visit("Mia", "/chat", { permissions: ["clipboard-read", "clipboard-write"] });
  await expect(page.getByLabel("Message")).toBeFocused();
  await attach(page, "huge.bin", Buffer.alloc(5 * 2 ** 20 + 1));
  await expect(page.getByText("huge.bin was not attached. Attach at most 5 MB")).toBeVisible();
  await attach(page, "prices.csv", Buffer.from("caf\xe9,\x804\r\n", "latin1"));
  await expect(page.getByRole("list", { name: "Attached files" })).toContainText("prices.csv");
  await startChat(page, message, "studio");

  const plan = page.getByRole("region", { name: "Plan" });
  await expect(plan).toContainText("0 of 2 done");
  await expect(plan.getByRole("listitem").first().getByRole("img")).toHaveAccessibleName("In progress");
  await button(page, "Files").click();
  const files = page.getByRole("complementary", { name: "Files" });
  await expect(files.getByRole("listitem")).toHaveText([
    /^\/attachments\/prices.csv\d/,
    /^\/attachments\/prices.csv.original/,
  ]);
  release();
  await expect(plan).toContainText("2 of 2 done");
  await expect(files.getByRole("listitem")).toHaveCount(3);

  await expect(conversation(page).locator(".hljs-keyword")).toHaveText("const");
  await button(page, "Copy the code").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(code);
  await button(page, "Open file").click();
  await expect(files.getByRole("heading", { name: "Findings" })).toBeVisible();
  await checkAccessibility(page);
  await button(page, "prices.csv").click();
  await expect(files).toContainText("café,€4");
  const [download] = await Promise.all([page.waitForEvent("download"), files.getByText("Download").click()]);
  expect([download.suggestedFilename(), readFileSync(await download.path(), "utf8")]).toEqual([
    "prices.csv",
    "café,€4\n",
  ]);
  await button(page, "Close the files").click();

  await page.reload();
  await expect(page.getByLabel("Message")).toBeEnabled();
  await expect(page.getByText("It has one row.")).toHaveCount(0);
  await button(page, "general-purpose 1 tool call").click();
  await expect(page.getByText("It has one row.")).toBeVisible();
  await button(page, "Rewrite this").click();
  await expect(page.getByRole("dialog")).toContainText("Files under /memories/ are outside the fork.");
  await button(page, "Cancel").click();

  await page.getByRole("link", { name: "Memory" }).click();
  await expect(page.getByRole("list", { name: "Memories" })).toContainText("Prefers euros");
  await button(page, "Delete").click();
  await button(page, "Delete memory").click();
  await expect(page.getByText("Nothing is remembered")).toBeVisible();
});

test("the composer loses nothing, scrolling follows until the person leaves, and a cap can be passed", async ({
  site,
  visit,
}) => {
  const page = await visit("Mia", "/chat", PHONE);
  await startChat(
    page,
    site.plan(...Array(6).fill(calls(["ls", { path: "/" }])), { text: "Through" }),
    "studio",
  );
  await expect(conversation(page)).toContainText("The agent paused at its cap of 6 model calls");
  await button(page, "Continue").click();
  await expect(conversation(page)).toContainText("Through");

  let release: () => void;
  const holdUntil = new Promise((resolve) => (release = resolve));
  const lines = (word) => Array.from({ length: 40 }, (_, i) => `${word} ${i + 1}.`).join("\n\n");
  const message = site.plan(
    { text: lines("Early"), holdUntil, ...calls(["ls", { path: "/" }]) },
    { text: lines("Late") },
  );
  const box = page.getByLabel("Message");
  const posts = [];
  await page.route("**/chat/*", (route) => {
    if (route.request().method() !== "POST") return route.continue();
    posts.push(route);
    return route.abort();
  });
  await box.fill(message);
  await attach(page, "note.txt", Buffer.from("hi"));
  await expect(button(page, "Remove this file")).toBeVisible();
  await box.dispatchEvent("keydown", { key: "Enter", isComposing: true });
  await box.dispatchEvent("keydown", { key: "Enter", keyCode: 229 });
  await expect(button(page, "Send")).toBeEnabled();
  expect(posts).toHaveLength(0);
  await box.press("Enter");
  await expect(page.getByText("The server did not answer")).toBeVisible();
  await expect(box).toHaveValue(message);
  await page.unrouteAll();
  await box.press("Enter");
  await expect(page.getByRole("list", { name: "Attachments" })).toContainText("note.txt");

  await expect(page.getByText("Early 40.")).toBeInViewport();
  await conversation(page).hover();
  await page.mouse.wheel(0, -5000);
  await expect(page.getByText("Through")).toBeInViewport();
  release();
  await expect(page.getByRole("log")).toContainText("Late 40.");
  await expect(page.getByText("Through")).toBeInViewport();
  await button(page, "Scroll to the end").click();
  await expect(page.getByText("Late 40.")).toBeInViewport();
  await button(page, "Files").click();
  await expect(page.getByText("/attachments/note.txt")).toBeVisible();
  await checkAccessibility(page);
});

test("threads are searched, renamed and deleted from their list", async ({ site, visit }) => {
  const page = await visit("Ben", "/chat");
  await startChat(page, "Quarterly walrus census", "studio");
  await expect(button(page, "Send")).toBeVisible();
  await say(page, site.plan({ text: "Counted" }));
  await expect(page.getByRole("log")).toContainText("Counted");
  await page.getByRole("link", { name: "Threads" }).click();
  const rows = page.getByRole("list", { name: "All threads" }).getByRole("listitem");
  await page.getByLabel("Search threads").fill("narwhal");
  await expect(page.getByText("No thread matches")).toBeVisible();
  await page.getByLabel("Search threads").fill("WALRUS");
  await expect(rows).toHaveText([/Quarterly walrus census/]);

  await rows.getByRole("button").click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Walrus count");
  await button(page, "Rename").click();
  await expect(rows).toHaveText([/Walrus count/]);

  await rows.getByRole("link").click();
  await expect(page).toHaveTitle("Walrus count · Countersign");
  await page.getByRole("main").getByRole("button", { name: "More for this thread" }).click();
  await page.getByRole("menuitem", { name: "Rename" }).click();
  await page.getByLabel("Name", { exact: true }).fill("Walrus tally");
  await button(page, "Rename").click();
  await expect(page).toHaveTitle("Walrus tally · Countersign");
  await page.goBack();
  await expect(rows).toHaveText([/Walrus tally/]);

  const recent = page.getByRole("list", { name: "Recent threads" }).getByRole("listitem").first();
  await recent.hover();
  await recent.getByRole("button").click();
  await page.getByRole("menuitem", { name: "Delete" }).click();
  await button(page, "Delete thread").click();
  await expect(page.getByText("No thread matches")).toBeVisible();
});
