import AxeBuilder from "@axe-core/playwright";
import { expect, type Page } from "@playwright/test";

/** No serious violation in light or in dark, and nothing wider than the screen. */
export async function checkAccessibility(page: Page) {
  for (const colorScheme of ["dark", "light"] as const) {
    // With no transitions, colours are never measured half-way between the two themes.
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    const axe = new AxeBuilder({ page }).setLegacyMode();
    const { violations } = await (colorScheme === "dark" ? axe.withRules("color-contrast") : axe).analyze();
    const serious = violations
      .filter(({ impact }) => impact === "serious" || impact === "critical")
      .flatMap(({ id, nodes }) => nodes.map(({ html }) => `${colorScheme} ${id}: ${html}`));
    expect(serious).toEqual([]);
  }
  const overflowing = await page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll("main, main .overflow-y-auto")]
      .filter((element) => element.scrollWidth > element.clientWidth + 1)
      .map((element) => element.className),
  );
  expect(overflowing).toEqual([]);
}
