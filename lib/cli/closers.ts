import { log } from "@/lib/infra/log";

/** What has been started, to be stopped in the opposite order. */
export class Closers {
  readonly #stack: (() => unknown)[] = [];

  add(close: () => unknown): void {
    this.#stack.push(close);
  }

  /** One failure does not leave the rest running. */
  async close(): Promise<void> {
    for (let close = this.#stack.pop(); close; close = this.#stack.pop()) {
      try {
        await close();
      } catch (error) {
        log.error({ err: error }, "Something did not stop cleanly");
      }
    }
  }
}
