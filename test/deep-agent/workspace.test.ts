import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { CompositeBackend, FilesystemBackend, StateBackend } from "deepagents";
import { createMiddleware } from "langchain";
import { describe, expect, onTestFinished, test } from "vitest";
import { ShellBackend } from "@/lib/index";
import { forkThread } from "@/lib/server/forks/fork-thread";
import { listEffects } from "@/lib/server/forks/list-effects";
import { getFile, getState } from "@/lib/server/steps/read-state";
import { deleteThread } from "@/lib/server/threads/delete-thread";
import { createThread } from "@/lib/server/threads/messages";
import { listThreads } from "@/lib/server/threads/read-threads";
import { retryThread, stopThread } from "@/lib/server/threads/steer-thread";
import { useApp } from "../harness/app";
import { decide, decideNext, pendingOf, resultsOf, run, say, settled, stepsOf } from "../harness/drive";
import { member } from "../harness/people";
import { call, delegate, plan } from "../harness/plan-model";
import { scratchFolder } from "../harness/scratch";
import { testTools } from "../harness/tools";
import { latch } from "../harness/until";

const app = useApp();

const write = (file_path, content) => call("write_file", { file_path, content });
const read = (file_path) => call("read_file", { file_path });
const execute = (command) => call("execute", { command });
const having = (...texts) => texts.map((text) => expect.stringContaining(text));
const onDisk = (rootDir) => new FilesystemBackend({ rootDir, virtualMode: true });
const bytesOf = async (threadId, path) => Buffer.from((await getFile(member, { threadId, path })).parts[0]);

async function filesOf(threadId) {
  const { files } = await getState(member, { threadId });
  return Object.fromEntries(
    await Promise.all(files.map(async ({ path }) => [path, `${await bytesOf(threadId, path)}`])),
  );
}

test("the file tools work on the thread's state, and a large result is put in a file", async () => {
  const large = "row\n".repeat(30_000);
  await app.start({ tools: [testTools().acting("dump", () => large)] });
  const id = await run(
    [write("/a.txt", "one"), write("/b.md", "two"), call("dump")],
    [call("edit_file", { file_path: "/a.txt", old_string: "one", new_string: "uno" })],
    [call("grep", { pattern: "uno" }), call("glob", { pattern: "*.md" }), call("ls", { path: "/" })],
    [call("delete", { file_path: "/b.md" }), read("/a.txt")],
  );
  const results = await resultsOf(id);
  const [offloaded] = /\/large_tool_results\/\S+\.txt/.exec(results[2]);
  expect(results.slice(4)).toEqual(having("/a.txt", "/b.md", "/a.txt", "Deleted", "uno"));
  expect(await filesOf(id)).toEqual({ "/a.txt": "uno", [offloaded]: large });
  expect((await listEffects(member, { threadId: id })).foldersOutside).toEqual([]);
});

test("subagents side by side share the files and keep each other's changes", async () => {
  await app.start({});
  const id = await run(
    [write("/a", "old"), write("/b", "old"), write("/c", "old")],
    [
      delegate("general-purpose", write("/a", "new"), call("delete", { file_path: "/c" })),
      delegate("general-purpose", write("/b", "new")),
    ],
  );
  expect(await filesOf(id)).toEqual({ "/a": "new", "/b": "new" });
});

test("a skill on disk is listed, and read only on demand; a fork is told that the disk is outside it", async () => {
  const folder = scratchFolder();
  mkdirSync(join(folder, "tea"));
  writeFileSync(join(folder, "tea/SKILL.md"), "---\nname: tea\ndescription: Brews tea\n---\nWarm the pot.");
  const backend = new CompositeBackend(new StateBackend(), { "/skills/": onDisk(folder) });
  await app.start({ backend, skills: ["/skills/"] });
  const id = await run(read("/skills/tea/SKILL.md"), write("/skills/note.txt", "kept"));
  expect(app.requests[0][0].text).toContain("Brews tea");
  expect(app.requests[0][0].text).not.toContain("Warm the pot");
  expect((await resultsOf(id))[0]).toContain("Warm the pot");
  expect([readFileSync(join(folder, "note.txt"), "utf8"), await filesOf(id)]).toEqual(["kept", {}]);
  expect((await listEffects(member, { threadId: id })).foldersOutside).toEqual(["/skills/"]);
  expect(app.notices).toEqual([]);
});

describe("execute", () => {
  test("is gated by default, and what it wrote survives a replay of its result", async () => {
    const finished = latch();
    let holds = true;
    const hold = createMiddleware({
      name: "hold",
      async wrapToolCall(request, handler) {
        const result = await handler(request);
        if (request.toolCall.name !== "execute" || !holds) return result;
        holds = false;
        finished.open();
        return new Promise(() => {});
      },
    });
    const agent = { backend: new ShellBackend(), middleware: [hold] };
    await app.start(agent);
    const id = await run(
      write("/in", "b\na\n"),
      execute("sort in > out; rm in; echo $RANDOM$RANDOM | tee id"),
    );
    const [action] = await pendingOf(id);
    expect([action.summary, await filesOf(id)]).toEqual([
      ...having("Run a command: sort"),
      { "/in": "b\na\n" },
    ]);
    await decide(action);
    await finished.opened;
    await stopThread(member, { threadId: id });
    await settled(id);
    await app.start(agent);
    await retryThread(member, { threadId: id });
    expect(await settled(id)).toBe("idle");
    const [, step] = (await stepsOf(id)).filter(({ kind }) => kind === "tool");
    expect(step.actions).toMatchObject([{ status: "succeeded", outcome: step.text }]);
    expect(await filesOf(id)).toEqual({ "/out": "a\nb\n", "/id": `${step.text.split("\n")[0]}\n` });
  });

  test("sees no network and no disk, and is held to its limits", async () => {
    let requests = 0;
    const server = createServer((_request, response) => response.end(`${++requests}`));
    await new Promise((resolve) => server.listen(0, "127.0.0.1", () => resolve(null)));
    onTestFinished(() => void server.close());
    const file = join(scratchFolder(), "private");
    writeFileSync(file, "private");
    const interruptOn = { execute: false };
    await app.start({ backend: new ShellBackend({ maxOutputCharacters: 400 }), interruptOn });
    const id = await run(
      execute(
        `curl 127.0.0.1:${server.address().port} 2>&1; cat ${file} 2>&1; seq 20000 | cut -c1 > /tmp/a; wc -l /tmp/a; seq 1000`,
      ),
    );
    const [result] = await resultsOf(id);
    expect(result).toMatch(/command not found.*No such file.*20000.*truncated/s);
    expect([requests, result.length < 500]).toEqual([0, true]);

    await app.start({ backend: new ShellBackend({ timeoutMs: 200 }), interruptOn });
    const slow = await run(execute("echo half > done; while true; do :; done"));
    expect([await resultsOf(slow), await filesOf(slow)]).toEqual([having("stopped after 0.2 s"), {}]);
  });

  test("can be any sandbox backend, and is gated in subagents too", async () => {
    const commands = [];
    const backend = Object.assign(onDisk(scratchFolder()), {
      id: "own",
      execute: (command) => ({ output: `ran ${commands.push(command)}`, exitCode: 0, truncated: false }),
    });
    await app.start({ backend });
    const id = await run(delegate("general-purpose", execute("make")));
    expect(commands).toEqual([]);
    await decideNext(id, { type: "edit", args: { command: "make test" } });
    expect(commands).toEqual(["make test"]);
  });
});

describe("attachments", () => {
  const attach = (name, content) => ({ name, data: Buffer.from(content).toString("base64") });
  const create = (attachments, message = "Look") =>
    createThread(member, { agent: "test", message, attachments });

  test("reach the workspace as UTF-8 or as they are, and go with a message that is sent again", async () => {
    await app.start({});
    const binary = Buffer.from([0x89, 0x50, 0, 1, 2, 0xff]);
    const { id } = await create(
      [attach("né.csv", Buffer.from("\ufeffcafé,€4\r\n", "utf16le")), attach("a.png", binary)],
      plan(read("/attachments/né.csv")),
    );
    await settled(id);
    expect(app.requests[0].at(-1).text).toContain("[Attached: /attachments/né.csv] [Read as UTF-16.");
    expect((await stepsOf(id))[0].attachments[0].note).toBe("Read as UTF-16");
    expect(await bytesOf(id, "/attachments/né.csv.original")).toEqual(
      Buffer.from("\ufeffcafé,€4\r\n", "utf16le"),
    );
    expect([await resultsOf(id), await bytesOf(id, "/attachments/a.png")]).toEqual([
      having("café,€4"),
      binary,
    ]);
    await say(id, "And this", { attachments: [attach("empty", "")] });
    expect(await filesOf(id)).toMatchObject({ "/attachments/empty": "", "/attachments/né.csv": "café,€4\n" });

    const [first] = await stepsOf(id);
    const again = await forkThread(member, { threadId: id, stepId: first.id, edit: "Look again" });
    await deleteThread(member, { threadId: id });
    await settled(again.id);
    expect(Object.keys(await filesOf(again.id))).toEqual([
      "/attachments/a.png",
      "/attachments/né.csv",
      "/attachments/né.csv.original",
    ]);
  });

  test("on a shared backend do not overwrite another thread's", async () => {
    const folder = scratchFolder();
    await app.start({ backend: onDisk(folder) });
    const ids = [await create([attach("a.txt", "one")]), await create([attach("a.txt", "two")])];
    for (const { id } of ids) await settled(id);
    const paths = app.requests.map((messages) => /\[Attached: (.*)\]/.exec(messages.at(-1).text)[1]);
    expect(paths.map((path) => readFileSync(join(folder, path), "utf8")).sort()).toEqual(["one", "two"]);
  });

  test("that are too large or malformed are refused", async () => {
    for (const [code, attachments] of [
      ["too_large", [attach("big", Buffer.alloc(5 * 2 ** 20 + 1))]],
      ["too_large", Array.from({ length: 11 }, (_, i) => attach(`${i}`, ""))],
      ["invalid", [attach("../a", "")]],
      ["invalid", [attach("a", ""), attach("a", "")]],
      ["invalid", [{ name: "a", data: "not base64" }]],
    ])
      await expect(create(attachments)).rejects.toMatchObject({ code });
  });

  test("a search finds threads by all its words, and takes no wildcards", async () => {
    for (const title of ["Cut 50% of Travel", "Cut 500 of travel", "Other"])
      await settled((await create([], title)).id);
    const found = async (search) => (await listThreads(member, { search })).items.map(({ title }) => title);
    expect(await found("TRAVEL cut")).toEqual(["Cut 500 of travel", "Cut 50% of Travel"]);
    const { next: cursor } = await listThreads(member, { search: "travel", limit: 1 });
    expect(await listThreads(member, { search: "travel", limit: 1, cursor })).toMatchObject({
      items: [{ title: "Cut 50% of Travel" }],
      next: null,
    });
    expect([await found("50%"), await found("Cut\\"), await found("\0")]).toEqual([
      ["Cut 50% of Travel"],
      [],
      [],
    ]);
  });
});
