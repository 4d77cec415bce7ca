import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { tips } from "@/examples/tips/agent";
import { agents } from "@/lib/agent/registry";
import { getAgent } from "@/lib/server/agents/read-agents";
import { retryThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import {
  actionsOf,
  decide,
  decideNext,
  pendingOf,
  resultsOf,
  run,
  say,
  settled,
  stepsOf,
  threadOf,
} from "../harness/drive";
import { admin, member } from "../harness/people";
import { call, delegate } from "../harness/plan-model";
import { scratchFolder } from "../harness/scratch";
import { testTools } from "../harness/tools";
import { until } from "../harness/until";

const app = useApp();

const EVERYTHING = resolve("node_modules/@modelcontextprotocol/server-everything/dist/index.js");
const everything = { command: process.execPath, args: [EVERYTHING, "stdio"] };
const slowCall = call("trigger-long-running-operation", { duration: 600, steps: 1 });

const page = (actor = admin) => getAgent(actor, { agent: "test" });
const connected = () => until("the server is up", async () => !(await page()).unavailable);

/** The reference server, started by a shell that first notes its process id, and only if `allowed` exists. */
function throughShell(allowed = "/") {
  const file = join(scratchFolder(), "pid");
  const script = 'test -e "$3" || { echo "no luck" >&2; exit 1; }; echo $$ > "$0"; exec "$1" "$2" stdio';
  const server = { command: "sh", args: ["-c", script, file, process.execPath, EVERYTHING, allowed] };
  return { server, pid: () => Number(readFileSync(file, "utf8")) };
}

test("the tips example: $64 for 4 people at 18% is a tip of $11.52 and $18.88 each", async () => {
  await app.startWith({ agents: { test: tips } });
  const id = await run();
  await say(id, "What is a 15% tip on $42.50?");
  expect((await stepsOf(id)).at(-1).text).toContain("is $6.38");
  await say(id, tips.suggestions[0]);
  const [action] = await pendingOf(id);
  expect(action.schema.properties.people).toMatchObject({ type: "integer", minimum: 1 });
  await expect(decide(action, { type: "edit", args: { bill: 64, people: 0 } })).rejects.toThrow("people");
  await decideNext(id);
  expect((await stepsOf(id)).at(-1).text).toMatch(/is \$11\.52, .* \$18\.88 each/);
});

test("tools are gated unless a rule for the tool or its server says otherwise, in subagents too", async () => {
  const { acting, effects } = testTools();
  await app.start({
    tools: [acting("echo")],
    mcpServers: {
      "every thing": { ...everything, tools: ["echo", "get-sum", "get-env"], env: { GIVEN: "yes" } },
    },
    interruptOn: { "get-env": false },
    subagents: [
      {
        name: "waiter",
        description: "",
        systemPrompt: "",
        mcpServers: { tips: { ...tips.mcpServers.tips, interruptOn: false } },
      },
    ],
  });
  const id = await run(
    [
      call("echo"),
      call("get-env"),
      delegate("waiter", call("calc_tip", { bill: 10 }), call("get-sum", { a: 1, b: 2 })),
    ],
    call("every_thing_echo", { message: "Hi" }),
  );
  expect(await pendingOf(id)).toMatchObject([{ tool: "get-sum", subagentPath: ["waiter"] }]);
  await decideNext(id, { type: "edit", args: { a: 40, b: 2 } });
  await decideNext(id);
  const [, variables, , ...rest] = await resultsOf(id);
  expect(JSON.parse(variables)).toMatchObject({ GIVEN: "yes" });
  expect(variables).not.toContain("AWS_");
  expect(rest).toEqual([expect.stringContaining('"tip":1.8'), expect.stringContaining("is 42"), "Echo: Hi"]);
  expect(effects).toEqual([{ tool: "echo" }]);

  const { outline, servers } = await page();
  const own = outline.tools.filter(({ source }) => source.type !== "built_in");
  expect(own.map(({ name, rule }) => `${name} ${rule !== null}`)).toEqual([
    "echo false",
    "every_thing_echo true",
    "get-env false",
    "get-sum true",
  ]);
  expect(servers.map(({ id }) => id)).toEqual(["every thing", "waiter > tips"]);
});

describe("start-up refuses", () => {
  test.each([
    [{ url: "ftp://127.0.0.1" }, "url: Give an http or https URL"],
    [{ ...everything, interupt: false }, 'Unrecognized key: "interupt"'],
    [{ ...everything, interruptOn: { approvals: 0 } }, "The rule for the MCP server one"],
  ])("%j", async (one, message) => {
    await expect(app.start({ mcpServers: { one } })).rejects.toThrow(message);
  });

  test("a rule that names no tool, or disables the agent if its server is slow to start", async () => {
    const agent = { mcpServers: tips.mcpServers, interruptOn: { calc_tips: false } };
    const refusal = await app.start(agent).then(
      async () => (await threadOf(await run())).error,
      (error) => error.message,
    );
    expect(refusal).toMatch(/rule for calc_tips .* names no tool.* calc_tip, split_bill/);
  });
});

test("a server that is down disables only its agent, shows why to admins, and is taken up once it works", async () => {
  const allowed = join(scratchFolder(), "allowed");
  await app.start({ mcpServers: { one: { ...throughShell(allowed).server, interruptOn: false } } });
  const id = await run(call("echo", { message: "Hi" }));
  expect(await threadOf(id)).toMatchObject({
    status: "failed",
    error: expect.stringContaining("one is not available"),
  });
  await expect
    .poll(async () => (await page()).servers[0])
    .toMatchObject({ state: "down", problem: expect.stringContaining("no luck") });
  expect((await page(member)).servers[0].problem).toBeNull();

  writeFileSync(allowed, "");
  await until(
    "it reconnects by itself",
    () => agents.get().get("test").servers.get("one").state === "connected",
  );
  await retryThread(member, { threadId: id });
  await settled(id);
  expect(await resultsOf(id)).toEqual(["Echo: Hi"]);
});

test("a call that times out, or whose server crashes, has an unknown outcome and is not sent again", async () => {
  const { server, pid } = throughShell();
  await app.start({ mcpServers: { one: { ...server, timeout: "200ms" } } });
  const slow = await run(slowCall);
  expect(await decideNext(slow)).toBe("waiting");
  expect(await actionsOf(slow)).toMatchObject([
    { status: "unknown", outcome: expect.stringContaining("timed out") },
  ]);

  await app.start({ mcpServers: { one: server } });
  const id = await run(slowCall);
  const client = await agents.get().get("test").servers.get("one").client();
  const sent = vi.spyOn(client, "callTool");
  await decide((await pendingOf(id))[0]);
  await until("the call is sent", () => sent.mock.calls.length > 0);
  const first = pid();
  process.kill(first, "SIGKILL");
  await settled(id);
  expect(await actionsOf(id)).toMatchObject([
    { status: "unknown", outcome: expect.stringContaining("gave no result") },
  ]);
  await connected();
  expect(pid()).not.toBe(first);
});

test("the reference servers for files and memory work through the gate", async () => {
  const folder = scratchFolder();
  const reference = (name) => resolve(`node_modules/@modelcontextprotocol/server-${name}/dist/index.js`);
  const command = process.execPath;
  await app.start({
    mcpServers: {
      disk: { command, args: [reference("filesystem"), folder] },
      graph: {
        command,
        args: [reference("memory")],
        env: { MEMORY_FILE_PATH: join(folder, "graph") },
        interruptOn: false,
      },
    },
  });
  const [path, entities] = [join(folder, "a.txt"), [{ name: "Ann", entityType: "person", observations: [] }]];
  const id = await run(
    call("disk_write_file", { path, content: "Draft" }),
    call("read_text_file", { path: join(folder, "absent") }),
    call("create_entities", { entities }),
    call("read_graph"),
  );
  await decideNext(id, { type: "edit", args: { path, content: "Final" } });
  await decideNext(id);
  expect(readFileSync(path, "utf8")).toBe("Final");
  expect((await actionsOf(id)).map(({ status }) => status).sort()).toEqual(["failed", "succeeded"]);
  expect(JSON.parse((await resultsOf(id))[3]).entities).toEqual(entities);
});
