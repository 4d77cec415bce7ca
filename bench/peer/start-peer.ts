import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { shortHash } from "@/lib/infra/hash";
import manifest from "@/package.json";
import { freePort } from "@/test/harness/postgres";
import { until } from "@/test/harness/until";
import type { Exchange } from "../exchange";

const OURS: Record<string, string> = { ...manifest.dependencies, ...manifest.devDependencies };
const SHARED = [
  "@langchain/aws",
  "@langchain/core",
  "@langchain/langgraph",
  "@langchain/langgraph-checkpoint",
  "@aws-sdk/client-bedrock-runtime",
  "deepagents",
  "langchain",
  "zod",
];
const dependencies = {
  "@langchain/langgraph-cli": "1.7.0",
  ...Object.fromEntries(SHARED.map((name) => [name, OURS[name]])),
};

const GRAPH = `
  import { ChatBedrockConverse } from "@langchain/aws";
  import { createDeepAgent } from "deepagents";
  import { gatedPay } from "./tools.mjs";
  const model = new ChatBedrockConverse({
    model: process.env.COUNTERSIGN_MODEL.replace("bedrock:", ""),
    region: process.env.AWS_REGION,
    clientOptions: { authSchemePreference: ["sigv4"] },
  });
  export const graph = createDeepAgent({ model, ...gatedPay });`;

/** In a folder of its own, with our versions of all that the two sides share. */
function install(): string {
  const folder = join(tmpdir(), `countersign-peer-${shortHash(JSON.stringify(dependencies))}`);
  mkdirSync(folder, { recursive: true });
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module", dependencies }));
  writeFileSync(
    join(folder, "langgraph.json"),
    JSON.stringify({ graphs: { exchange: "./graph.mjs:graph" } }),
  );
  writeFileSync(join(folder, "graph.mjs"), GRAPH);
  copyFileSync(new URL("tools.mjs", import.meta.url), join(folder, "tools.mjs"));
  rmSync(join(folder, ".langgraph_api"), { recursive: true, force: true });
  if (!existsSync(join(folder, "node_modules/.package-lock.json"))) {
    console.log(`Installing @langchain/langgraph-cli in ${folder}`);
    execFileSync("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error"], {
      cwd: folder,
      stdio: "inherit",
    });
  }
  return folder;
}

/** `langgraphjs dev`, which keeps everything in memory. */
export async function startPeer(
  env: object,
  jobs: number,
): Promise<{ exchange: Exchange; close(): Promise<unknown> }> {
  const cwd = install();
  const port = await freePort();
  const flags = ["--no-browser", "--host=127.0.0.1", `--port=${port}`, `--n-jobs-per-worker=${jobs}`];
  const quiet = { LANGGRAPH_CLI_NO_ANALYTICS: "1", LANGSMITH_TRACING: "false", LOG_LEVEL: "error" };
  const child = spawn(join(cwd, "node_modules/.bin/langgraphjs"), ["dev", ...flags], {
    cwd,
    env: { ...process.env, ...env, ...quiet },
    stdio: ["ignore", "ignore", "inherit"],
    // It starts a process of its own, which ends with its group.
    detached: true,
  });
  const kill = (): boolean => process.kill(-(child.pid as number), "SIGKILL");
  process.once("exit", kill);

  async function post(path: string, body: object) {
    const init = {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const answer = await (await fetch(`http://127.0.0.1:${port}${path}`, init)).json();
    if (answer.__error__) throw new Error(JSON.stringify(answer.__error__));
    return answer;
  }
  await until(
    "the peer has its graph",
    async () => (await post("/assistants/search", {})).length > 0,
    120_000,
  );

  return {
    async exchange(assistant_id, content, onProposal) {
      const { thread_id: id } = await post("/threads", {});
      const run = (body: object): Promise<unknown> =>
        post(`/threads/${id}/runs/wait`, { assistant_id, ...body });
      await run({ input: { messages: [{ role: "user", content }] } });
      onProposal({ id, createdAt: "" });
      await run({ command: { resume: { decisions: [{ type: "approve" }] } } });
    },
    close() {
      process.off("exit", kill);
      return kill() && once(child, "close");
    },
  };
}
