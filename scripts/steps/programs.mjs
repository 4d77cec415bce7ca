import { existsSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, join } from "node:path";
import { bin, ROOT, run, StepError } from "./command.mjs";

/**
 * @typedef {object} Program
 * @property {string[]} names What its file may be called. It must answer `--version`.
 * @property {string} [debian] Its package in Debian.
 * @property {string} [conda] Its package in conda-forge.
 * @property {() => string[]} [places] Where else it may be, off PATH.
 * @property {() => Promise<Outcome>} [download] Its makers' own installer, which is tried first.
 * @property {boolean} [offPath] Whether PATH is not to be searched.
 * @property {string} [variable] The environment variable that may give its path.
 */
/** @typedef {{ ok: boolean, output: string }} Outcome */

/** What the tests need besides npm's packages. `npm test` installs each one that is missing. */
// biome-ignore format: a table
export const PROGRAMS = {
  postgres: { names: ["initdb"], debian: "postgresql", conda: "postgresql", places: debianPostgres },
  // conda-forge has neither of these.
  pgbouncer: { names: ["pgbouncer"], debian: "pgbouncer", places: () => ["/usr/sbin/pgbouncer"] },
  chromium: { names: ["chromium", "chromium-browser", "google-chrome-stable", "google-chrome"], debian: "chromium",
    places: otherChromiums, download: downloadChromium, variable: "COUNTERSIGN_CHROMIUM" },
};

/** For the package check. Only conda-forge's counts, since the `node` on PATH is as a rule another. */
export const NODE_22 = { names: ["node"], conda: "nodejs=22", offPath: true };

/** @param {string} name */
const condaPrefix = (name) => join(ROOT, ".countersign-programs", name.replace("=", "-"));

function debianPostgres() {
  const folder = "/usr/lib/postgresql";
  const versions = existsSync(folder) ? readdirSync(folder).sort((a, b) => Number(b) - Number(a)) : [];
  return versions.map((version) => join(folder, version, "bin/initdb"));
}

function otherChromiums() {
  const playwright = createRequire(import.meta.url)("@playwright/test");
  return [
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    playwright.chromium.executablePath(),
  ];
}

function downloadChromium() {
  // A firewall that drops packets would otherwise cost minutes.
  const env = { PLAYWRIGHT_DOWNLOAD_CONNECTION_TIMEOUT: "10000" };
  return run([...bin("@playwright/test", "playwright"), "install", "--no-shell", "chromium"], { env });
}

/**
 * The program's path, if it is on this machine.
 * @param {Program} program
 * @returns {string | undefined}
 */
export function findProgram({ names, conda, places, variable, offPath }) {
  const setting = variable && process.env[variable];
  if (setting) {
    if (existsSync(setting)) return setting;
    throw new StepError(`${variable} names ${setting}, which does not exist: correct or unset it.`);
  }
  const folders = (offPath ? "" : (process.env.PATH ?? "")).split(delimiter).filter(Boolean);
  if (conda) folders.push(join(condaPrefix(conda), "bin"));
  const paths = names.flatMap((name) => folders.map((folder) => join(folder, name)));
  return paths.find(existsSync) ?? places?.().find(existsSync);
}

/**
 * @param {string} name
 * @returns {Promise<Outcome>}
 */
async function aptInstall(name) {
  const sudo = process.getuid?.() === 0 ? [] : ["sudo", "--non-interactive"];
  const apt = [
    ...sudo,
    "env",
    "DEBIAN_FRONTEND=noninteractive",
    "apt-get",
    "-qq",
    "-o",
    "DPkg::Lock::Timeout=120",
  ];
  // One source that cannot be reached fails the update, though the others may have the package.
  await run([...apt, "update"]);
  return run([...apt, "install", "--yes", "--no-install-recommends", name]);
}

/**
 * The ways to install a program that this machine has, in the order to try them.
 * @param {Program} program
 * @returns {[source: string, install: () => Promise<Outcome>][]}
 */
function waysToInstall({ debian, conda, download }) {
  /** @type {ReturnType<typeof waysToInstall>} */
  const ways = download ? [["its makers' download", download]] : [];
  if (debian && findProgram({ names: ["apt-get"] })) {
    ways.push([`the system's package ${debian}, with apt-get`, () => aptInstall(debian)]);
  }
  if (conda && findProgram({ names: ["micromamba"] })) {
    const prefix = condaPrefix(conda);
    const create = [
      "micromamba",
      "create",
      "-qy",
      "-p",
      prefix,
      "--override-channels",
      "-c",
      "conda-forge",
      conda,
    ];
    ways.push([`conda-forge's package ${conda}, into ${prefix}`, () => run(create)]);
  }
  return ways;
}

/**
 * The program's path, after installing it if need be. It says what it installs.
 * @param {Program} program
 * @returns {Promise<string>}
 */
export async function provideProgram(program) {
  const { names, debian, conda, variable } = program;
  async function working() {
    const path = findProgram(program);
    // A download may lack the system's libraries.
    return path && (await run([path, "--version"])).ok ? path : undefined;
  }
  let path = await working();
  for (const [source, install] of path ? [] : waysToInstall(program)) {
    console.log(`The tests need ${names[0]}. Installing it from ${source}.`);
    const { ok, output } = await install();
    path = await working();
    if (path) break;
    console.log(
      `That did not work: ${ok ? "it does not start." : output.trim().split("\n").slice(-3).join("\n")}`,
    );
  }
  if (path) return path;
  const advice = [
    debian && `run sudo apt-get install ${debian}`,
    conda && "install micromamba",
    variable ? `set ${variable} to its path` : "put it on PATH",
  ];
  throw new StepError(`${names[0]} could not be installed: ${advice.filter(Boolean).join(", or ")}.`);
}
