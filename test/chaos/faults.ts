import { setTimeout as pause } from "node:timers/promises";

/** Longer than a lease, so that the frozen process loses its threads. */
const LONG_FREEZE_MS = 11_000;
/** Time for a woken process to finish what its tools had begun. */
const THAW_MS = 1_500;

/** Kills, freezes and database crashes in a random order, at random moments. */
export async function injectFaults({ nodes, postgres, random, state, counts, report }) {
  const many = (count, name) => Array.from({ length: count }, () => name);
  const order = random.shuffled([
    ...many(counts.kills, "kill"),
    ...many(counts.freezes, "freeze"),
    ...many(counts.restarts, "restart"),
  ]);
  let freezes = 0;
  const faults = {
    async kill(node) {
      await node.process.kill();
      await node.start();
    },
    async freeze(node) {
      state.isFrozen = true;
      node.process.signal("SIGSTOP");
      await pause(freezes++ % 2 === 0 ? LONG_FREEZE_MS : random.between(500, 6_000));
      node.process.signal("SIGCONT");
      await pause(THAW_MS);
      state.isFrozen = false;
    },
    async restart() {
      await postgres.stop(random.pick(["immediate", "fast"]));
      await pause(random.between(0, 3_000));
      await postgres.start();
    },
  };
  for (const [i, name] of order.entries()) {
    await pause(random.between(300, 2_500));
    await faults[name](random.pick(nodes));
    report(`fault ${i + 1} of ${order.length} (${name}), ${state.accepted.length} decisions`);
  }
}
