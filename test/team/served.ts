import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ERROR_STATUS } from "@/lib/domain/errors";
import { call, plan } from "../harness/plan-model";
import { apiClient, spawnCommand } from "../harness/process";
import { dataFolder } from "../harness/scratch";
import { until } from "../harness/until";

export const ADMIN_TOKEN = "t".repeat(32);
export const PASSWORD = "a long password";

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** Every server action of the build, as "folder#export", with the id that a browser calls it by. */
export function serverActions() {
  const { node } = JSON.parse(
    readFileSync(path("../../.next/server/server-reference-manifest.json"), "utf8"),
  );
  return new Map(
    Object.entries(node).map(([id, { filename, exportedName, workers }]) => {
      const pages = Object.keys(workers).map((page) =>
        page.replace(/^app|\/\(\w+\)|\/page$/g, "").replace(/\[\w+\]/g, "x"),
      );
      return [
        `${filename.split("/").at(-2)}#${exportedName}`,
        { id, page: pages.sort((a, b) => a.length - b.length)[0] },
      ];
    }),
  );
}

export const cookieOf = (response) =>
  response.headers
    .getSetCookie()
    .map((line) => line.split(";")[0])
    .join("; ");

/** The production build as a process, called as a browser and as a script would call it. */
export async function serve(settings = {}) {
  const cwd = dataFolder();
  writeFileSync(
    join(cwd, "countersign.config.ts"),
    `import { PlanModel } from ${JSON.stringify(path("../harness/plan-model.ts"))};
     import { testTools } from ${JSON.stringify(path("../harness/tools.ts"))};
     const { pay, acting } = testTools();
     const leak = () => { throw new Error("Refused key " + process.env.BANK_API_KEY); };
     export default { agents: {
       test: { model: new PlanModel(), memory: ["/memories/notes.md"], tools: [pay, acting("leak", leak)], interruptOn: { pay: { preview: () => ({ after: 1 }) }, leak: { preview: leak } } },
       broken: { model: new PlanModel(leak) },
     } };`,
  );
  const env = { COUNTERSIGN_DATA_DIR: cwd, COUNTERSIGN_ADMIN_TOKEN: ADMIN_TOKEN, ...settings };
  const app = spawnCommand(["start"], env, { cwd });
  const url = await app.ready;
  const origin = settings.COUNTERSIGN_URL ?? url;
  const actions = serverActions();
  const api = apiClient(url, ADMIN_TOKEN);
  const open = (target, headers = {}, init = {}) =>
    fetch(url + target, { redirect: "manual", headers, ...init });

  async function act(name, input, headers = {}) {
    const { id, page } = actions.get(name);
    const response = await open(
      page,
      { origin, "next-action": id, ...headers },
      { method: "POST", body: JSON.stringify([input]) },
    );
    const text = await response.text();
    const result = JSON.parse(/^\w+:(\{"ok":.*)$/m.exec(text)?.[1] ?? "{}");
    return {
      ...result,
      text,
      response,
      status: result.ok ? 200 : (ERROR_STATUS[result.error?.code] ?? response.status),
    };
  }

  /** Invites a person, who signs up and makes a token. */
  async function addPerson(name, role) {
    const email = `${name}@example.com`;
    const link = (await api.post("/invites", { role, email })).body.url;
    const { response } = await act("(account)#join", {
      token: link.split("/").at(-1),
      name,
      email,
      password: PASSWORD,
    });
    const session = { cookie: cookieOf(response) };
    const { token, id: tokenId } = (await act("account#newToken", { name: "Script" }, session)).value;
    const own = apiClient(url, token);
    return { ...(await own.get("/me")).body, session, token, tokenId, api: own };
  }

  /** Starts a thread, and gives the action that it waits for. */
  async function propose(client, turn = call("pay", { amount: 5 })) {
    const { id } = (await client.post("/threads", { agent: "test", message: plan(turn) })).body;
    await until("it waits", async () => (await client.get(`/threads/${id}`)).body.status === "waiting");
    return (await client.get(`/actions?threadId=${id}`)).body.items[0];
  }

  async function command(...args) {
    const run = spawnCommand(args, env, { cwd });
    return { code: await run.exited, output: run.stdout + run.stderr };
  }

  return { app, url, cwd, api, open, act, addPerson, propose, command };
}
