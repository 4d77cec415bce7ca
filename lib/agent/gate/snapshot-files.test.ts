import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { FilesystemBackend } from "deepagents";
import { afterAll, expect, test } from "vitest";
import { snapshotFiles } from "./snapshot-files";

const rootDir = mkdtempSync(join(tmpdir(), "countersign-files-"));
mkdirSync(join(rootDir, "notes/.old"), { recursive: true });
for (const path of ["notes/a.md", "notes/.old/.b", "notes-too.md"])
  writeFileSync(join(rootDir, path), "one\r\ntwo\n");
afterAll(() => rmSync(rootDir, { recursive: true }));

const snapshot = (tool, path, permissions) =>
  snapshotFiles(
    tool,
    { file_path: path },
    async () => new FilesystemBackend({ rootDir, virtualMode: true }),
    permissions,
  );

test("a delete on disk lists every file under the path, hidden ones too, and no neighbour", async () => {
  expect((await snapshot("delete", "/notes//")).paths).toEqual(["/notes/.old/.b", "/notes/a.md"]);
  expect((await snapshot("delete", "/notes/a.md")).paths).toEqual(["/notes/a.md"]);
  expect((await snapshot("delete", "/nothing")).paths).toEqual([]);
});

test("a write keeps the file exactly as it is, or that it is new", async () => {
  expect((await snapshot("write_file", "/notes/a.md")).content).toBe("one\r\ntwo\n");
  expect((await snapshot("write_file", "/new.md")).content).toBeNull();
});

test("a file that the agent may not read is not shown", async () => {
  const permissions = [{ operations: ["read"], paths: ["/notes/**"], mode: "deny" }];
  expect((await snapshot("write_file", "/notes/a.md", permissions)).kind).toBe("unreadable");
  expect((await snapshot("write_file", "/notes-too.md", permissions)).content).toContain("one");
});

test("a backend that fails is reported, not taken for an empty one", async () => {
  const failing = async () => ({
    readRaw: () => ({ error: "Timed out" }),
    ls: () => ({ error: "Timed out" }),
  });
  for (const tool of ["write_file", "delete"]) {
    expect(await snapshotFiles(tool, { file_path: "/a" }, failing)).toEqual({
      kind: "unreadable",
      path: "/a",
      reason: "Timed out",
    });
  }
});
