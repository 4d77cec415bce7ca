import { mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { provideProgram } from "@/scripts/steps/programs.mjs";

let folder;
let said;
const tool = { names: ["tool"], debian: "tool-deb", conda: "tool-conda" };
const script = (name, body) => writeFileSync(join(folder, name), `#!/bin/sh\n${body}\n`, { mode: 0o755 });
/** An installer that makes the tool only when it is called with these words. */
const installer = (name, words) =>
  script(name, `case "$*" in *${words}) /bin/cp "${folder}/spare" "${folder}/tool";; esac`);

// Only the stand-ins are on PATH, so nothing is really installed.
beforeEach(() => {
  folder = mkdtempSync(join(tmpdir(), "countersign-programs-"));
  symlinkSync("/usr/bin/env", join(folder, "env"));
  script("sudo", 'shift; exec "$@"');
  script("spare", "exit 0");
  vi.stubEnv("PATH", folder);
  said = [];
  vi.spyOn(console, "log").mockImplementation((line) => said.push(line));
});
afterEach(() => rmSync(folder, { recursive: true }));

test("a program that is there is left alone", async () => {
  script("tool", "exit 0");
  installer("apt-get", "tool-deb");
  expect([await provideProgram(tool), said]).toEqual([join(folder, "tool"), []]);
});

test.each([
  ["fails", () => ({ ok: false, output: "No route" })],
  ["does not start", () => script("tool", "exit 127") ?? { ok: true, output: "" }],
])("Debian's package is installed where the download %s", async (_how, download) => {
  installer("apt-get", "install*tool-deb");
  expect(await provideProgram({ ...tool, download })).toBe(join(folder, "tool"));
  expect(said.join("\n")).toMatch(/download.*did not work.*Installing.*tool-deb/s);
});

test("conda-forge's is installed where apt-get is refused", async () => {
  script("apt-get", "echo Permission denied; exit 100");
  installer("micromamba", "--override-channels*conda-forge?tool-conda");
  expect(await provideProgram(tool)).toBe(join(folder, "tool"));
  expect(said.join("\n")).toMatch(/Permission denied.*Installing.*tool-conda/s);
});

test("with no way to install it, the error says what to do", async () => {
  await expect(provideProgram(tool)).rejects.toThrow("sudo apt-get install tool-deb, or install micromamba");
});
