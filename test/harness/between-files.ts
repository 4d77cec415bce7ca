// Test files share a process, since loading LangChain and warming up again for each would add minutes.
import { afterAll, vi } from "vitest";

const environment = { ...process.env };

afterAll(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
  for (const name of Object.keys(process.env)) if (!(name in environment)) delete process.env[name];
  Object.assign(process.env, environment);
  // These hold on to the database and the settings of the runtime that first needed them.
  for (const name of ["auth", "oidc", "drafts"]) delete globalThis[Symbol.for(`countersign.${name}`)];
});
