// Prints the time of this process's first turn on an existing thread: first-turn.ts ours|stock URL THREAD
import { timed } from "../measure";

const [name, url = "", threadId] = process.argv.slice(2);
const side = await (name === "ours"
  ? (await import("./ours")).openOurs
  : (await import("./stock")).openStock)(url);
console.log(await timed(() => side.turn(threadId)));
await side.close();
process.exit();
