import { fromJsonText, toJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import type { ModelBody, ToolResult } from "@/lib/domain/step";
import type { Transaction } from "@/lib/infra/database";
import type { Step } from "@/lib/infra/generated/client";

type Copy = { from: string; to: string; tick: number };

/** Steps that were under way at the fork get their own ending in it. */
export async function copyOpenSteps(
  tx: Transaction,
  { from, to, tick }: Copy,
  except: string,
): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO steps ("threadId", id, kind, "parentId", namespace, seq, body, "createdAt")
    SELECT ${to}, id, kind, "parentId", namespace, seq, body, "createdAt" FROM steps
    WHERE "threadId" = ${from} AND seq <= ${tick} AND ("closedSeq" IS NULL OR "closedSeq" > ${tick}) AND id <> ${except}`;
}

/** An edited step cannot be inherited, so the fork gets its own copy of it and of all that closed with it. */
export async function copyEditedStep(
  tx: Transaction,
  { from, to, tick }: Copy,
  step: Step,
  text: string,
  actor: Actor,
): Promise<void> {
  await tx.$executeRaw`
    INSERT INTO steps ("threadId", id, kind, "parentId", namespace, seq, "closedSeq", body, result, pin, "createdAt", "finishedAt")
    SELECT ${to}, id, kind, "parentId", namespace, seq, "closedSeq", body, result, pin, now(), now() FROM steps
    WHERE "threadId" = ${from} AND "closedSeq" = ${tick}`;
  const editedBy = { id: actor.id, name: actor.name };
  const data =
    step.kind === "tool"
      ? { result: toJsonText({ text, isError: false, editedBy } satisfies ToolResult) }
      : {
          body: toJsonText({
            ...fromJsonText<ModelBody>(step.body),
            text,
            editedBy,
            usage: null,
            shortfall: undefined,
          }),
        };
  await tx.step.updateMany({ where: { threadId: to, id: step.id }, data });
}
