import fc from "fast-check";
import { expect, test } from "vitest";
import { nameTools } from "./name-tools";

test("tools keep their names unless one is taken, shared or refused", () => {
  const tools = ["a search", "b search", "a read_file", "a repo.list", "a extract-text", "b other"].map(
    (text) => {
      const [server, name] = text.split(" ");
      return { server, name };
    },
  );
  expect(nameTools(tools, new Set(["read_file"]))).toEqual([
    "a_search",
    "b_search",
    "a_read_file",
    "repo_list",
    "extract_text",
    "other",
  ]);
});

test("any tools get distinct names that Bedrock accepts", () => {
  const name = fc.constantFrom(
    "a",
    "b",
    "a_b",
    "a.b",
    "a b",
    "ls",
    "検索",
    "取得",
    "x".repeat(70),
    "x".repeat(71),
  );
  const tools = fc.uniqueArray(fc.record({ server: name, name }), {
    selector: (tool) => JSON.stringify(tool),
  });
  fc.assert(
    fc.property(tools, (offered) => {
      const names = nameTools(offered, new Set(["ls"]));
      expect(new Set([...names, "ls"]).size).toBe(offered.length + 1);
      for (const given of names) expect(given).toMatch(/^[a-zA-Z0-9_-]{1,64}$/);
    }),
    { numRuns: 1000 },
  );
});
