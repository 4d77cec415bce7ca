// Runs a TypeScript file of this repository from source: node scripts/run-ts.mjs FILE [ARGUMENTS]
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { createJiti } from "jiti";

process.argv.splice(1, 1);
const tsconfigPaths = fileURLToPath(new URL("../tsconfig.json", import.meta.url));
await createJiti(import.meta.url, { tsconfigPaths }).import(resolve(process.argv[1] ?? ""));
