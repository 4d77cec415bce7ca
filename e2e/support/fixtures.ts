import {
  type BrowserContext,
  type BrowserContextOptions,
  test as base,
  expect,
  type Page,
} from "@playwright/test";
import { signUp } from "./pages";
import { type Site, startSite } from "./site";

const ROLES = { Ana: "reviewer", Ben: "reviewer", Mia: "member", Aud: "auditor", Ada: "admin" } as const;

type Name = keyof typeof ROLES;

type Fixtures = {
  /** Opens a page in a browser of that person's own. */
  visit(name: Name, path: string, options?: BrowserContextOptions): Promise<Page>;
  site: Site;
};

export const PHONE = { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true };

const sessions = new Map<Name, BrowserContextOptions["storageState"]>();

export const test = base.extend<Fixtures, { sharedSite: Site }>({
  sharedSite: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const site = await startSite();
      await use(site);
      await site.close();
    },
    { scope: "worker", timeout: 90_000 },
  ],

  async site({ sharedSite }, use) {
    await use(sharedSite);
    await sharedSite.reset();
    expect(sharedSite.mock.refusals).toEqual([]);
  },

  async visit({ browser, site }, use) {
    const contexts: BrowserContext[] = [];
    const errors: string[] = [];
    await use(async (name, path, options) => {
      const context = await browser.newContext({
        baseURL: site.url,
        storageState: sessions.get(name),
        ...options,
      });
      contexts.push(context);
      context.on("weberror", (error) => errors.push(error.error().message));
      const page = await context.newPage();
      if (!sessions.has(name)) {
        await signUp(page, (await site.api("/invites", { role: ROLES[name] })).url, name);
        sessions.set(name, await context.storageState());
      }
      await page.goto(path);
      return page;
    });
    await Promise.all(contexts.map((context) => context.close()));
    expect(errors).toEqual([]);
  },
});

export const pay = (to: string, amount = 10) => ({ name: "pay", args: { to, amount } });
