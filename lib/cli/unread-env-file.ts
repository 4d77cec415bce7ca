import { readFileSync } from "node:fs";

const FILES = [".env", ".env.local"];
const SETTING = /^\s*(?:export\s+)?((?:COUNTERSIGN|AWS)_\w+|DATABASE_URL)\s*=[ \t]*\S/gm;

function namesIn(file: string): string[] {
  try {
    return [...readFileSync(file, "utf8").matchAll(SETTING)].map(([, name = ""]) => name);
  } catch {
    return [];
  }
}

/** Such a file is not loaded, since its DATABASE_URL may be that of another app in the same project. */
export function unreadEnvFileWarning(): string | undefined {
  for (const file of FILES) {
    const unset = namesIn(file).filter((name) => process.env[name] === undefined);
    if (unset.length > 0)
      return `${file} sets ${unset.join(", ")}, but settings come only from the environment: export what is meant for Countersign.`;
  }
}
