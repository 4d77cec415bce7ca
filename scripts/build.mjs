// npm run build [-- --no-web]
import { exitWith } from "./steps/command.mjs";
import { prepare } from "./steps/prepare.mjs";

await prepare({ webApp: !process.argv.includes("--no-web") }).catch(exitWith);
