import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { bin, run, StepError } from "./command.mjs";

const PROGRAMS = ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";

/**
 * The browser for the end-to-end tests: the setting, one on PATH, or Playwright's own.
 * @returns {Promise<string>}
 */
export async function findChromium() {
  const setting = process.env.COUNTERSIGN_CHROMIUM;
  if (setting) {
    if (existsSync(setting)) return setting;
    throw new StepError(`COUNTERSIGN_CHROMIUM names ${setting}, which does not exist: correct or unset it.`);
  }
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const onPath = PROGRAMS.flatMap((program) => folders.map((folder) => join(folder, program)));
  const downloaded = (await import("@playwright/test")).chromium.executablePath();
  const found = [...onPath, MAC_CHROME, downloaded].find((path) => existsSync(path));
  if (found) return found;
  console.log("No Chromium was found, so Playwright will download one.");
  await run([...bin("@playwright/test", "playwright"), "install", "--no-shell", "chromium"], { show: true });
  if (existsSync(downloaded)) return downloaded;
  throw new StepError(
    "Chromium could not be downloaded. Install it (on Debian: sudo apt-get install chromium), or set " +
      "COUNTERSIGN_CHROMIUM to the path of Chromium or Chrome, then run npm test again.",
  );
}
