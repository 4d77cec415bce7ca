import { describe, expect, test } from "vitest";
import { commit, db, insert, isUnmet, sql, transaction, withFirstTransaction } from "@/lib/infra/database";
import { useApp } from "../harness/app";

describe.each([true, false])("on the embedded database: %s", (embedded) => {
  const app = useApp({ embedded });

  test.each([
    ["alone", (parts) => commit(parts)],
    ["in a transaction", (parts) => transaction((tx) => commit(parts, tx))],
  ])("a guard that is unmet undoes a commit %s, and is known by its name", async (key, send) => {
    await app.start({}, { COUNTERSIGN_WORKER: "off" });
    const written = insert("mcp_grants", [{ key, sealed: "'); --\\ \ud800" }]);
    const error = await send([...written, { guard: "it holds", part: sql`SELECT WHERE false` }]).catch(
      (thrown) => thrown,
    );
    expect([
      isUnmet(error, "it holds"),
      isUnmet(error, "another"),
      await db().mcpGrant.count({ where: { key } }),
    ]).toEqual([true, false, 0]);
    await send([...written, { guard: "it holds", part: sql`SELECT WHERE true` }]);
    expect(await db().mcpGrant.findUnique({ where: { key } })).toMatchObject({ sealed: "'); --\\ \ufffd" });
  });

  test("what rides on a commit that is undone goes with the next", async () => {
    const rider = (tx) => tx.mcpGrant.create({ data: { key: "rider", sealed: "" } });
    await withFirstTransaction(rider, () =>
      commit([{ guard: "it holds", part: sql`SELECT WHERE false` }]).catch(() => commit([sql`SELECT`])),
    );
    expect(await db().mcpGrant.count({ where: { key: "rider" } })).toBe(1);
  });
});
