import type { MemoryRows } from "@/lib/agent/run/run-contract";
import { fromJsonText, toJsonText } from "@/lib/domain/json";
import { db } from "@/lib/infra/database";
import { shortHash } from "@/lib/infra/hash";
import type { Lease } from "./lease";

/**
 * The memory of the thread's owner. A turn that someone else began gets none: they must not draw out or change
 * the owner's, and their own must not end up in the owner's thread.
 */
export function memoryRows(lease: Lease): MemoryRows | null {
  const { ownerId, requesterId } = lease.thread;
  if (requesterId !== ownerId) return null;
  const idOf = (namespace: string[], key: string): string => shortHash(toJsonText([namespace, key]));
  return {
    async read(namespace, key) {
      const where =
        key === undefined
          ? {
              ownerId,
              namespace: { startsWith: toJsonText(namespace).slice(0, -1).replaceAll("\\", "\\\\") },
            }
          : { ownerId, id: idOf(namespace, key) };
      const rows = await lease.persist(() => db().memory.findMany({ where, orderBy: { id: "asc" } }));
      return rows.map((row) => ({
        namespace: fromJsonText<string[]>(row.namespace),
        key: fromJsonText<string>(row.key),
        value: fromJsonText(row.value),
        createdAt: row.createdAt,
        updatedAt: row.updatedAt,
      }));
    },

    write: (namespace, key, value) =>
      lease.write(async (tx) => {
        const where = { ownerId, id: idOf(namespace, key) };
        if (value === null) return void (await tx.memory.deleteMany({ where }));
        const update = { value: toJsonText(value) };
        const create = { ...where, ...update, namespace: toJsonText(namespace), key: toJsonText(key) };
        await tx.memory.upsert({ where: { ownerId_id: where }, create, update, select: { id: true } });
      }),
  };
}
