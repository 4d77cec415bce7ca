import { getConfig } from "@langchain/langgraph";
import { type ExecuteResponse, StateBackend } from "deepagents";
import { runShell } from "./run-shell";

export type ShellOptions = {
  /** How long one command may take. 30 seconds by default. */
  timeoutMs?: number;
  /** How much of its output the model gets. 30,000 by default. */
  maxOutputCharacters?: number;
};

/** The thread's own files, and an `execute` tool: a simulated bash that sees those files and nothing else. */
export class ShellBackend extends StateBackend {
  readonly id = "countersign-shell";
  readonly #limits: Required<ShellOptions>;

  constructor({ timeoutMs = 30_000, maxOutputCharacters = 30_000 }: ShellOptions = {}) {
    super();
    this.#limits = { timeoutMs, maxOutputCharacters };
    for (const [name, limit] of Object.entries(this.#limits)) {
      if (!Number.isInteger(limit) || limit < 1 || limit >= 2 ** 31)
        throw new Error(`The ${name} of ShellBackend must be a whole number above 0`);
    }
  }

  #readAll(folder: string): [string, Uint8Array][] {
    return (this.ls(folder).files ?? []).flatMap(({ path, is_dir }) => {
      if (is_dir) return this.#readAll(path);
      const content = this.downloadFiles([path])[0]?.content;
      return content ? [[path, content]] : [];
    });
  }

  async execute(command: string): Promise<ExecuteResponse> {
    const { timeoutMs, maxOutputCharacters } = this.#limits;
    const files = this.#readAll("/");
    const { output, exitCode, written, removed } = await runShell(
      { command, files, maxOutputCharacters },
      timeoutMs,
      getConfig().signal,
    );
    for (const path of removed) this.delete(path);
    this.uploadFiles(written);
    const truncated = output.length > maxOutputCharacters;
    return { output: output.slice(0, maxOutputCharacters), exitCode, truncated };
  }
}
