import type { ActionView } from "@/lib/domain/action";
import { fromJsonText, fromOptionalJsonText } from "@/lib/domain/json";
import type { Actor } from "@/lib/domain/people";
import type { ModelBody, StepView, ToolBody, ToolResult, UserBody } from "@/lib/domain/step";
import { db } from "@/lib/infra/database";
import type { Step } from "@/lib/infra/generated/client";
import { actionViews } from "../actions/action-views";
import { ACTION_ROW } from "../ledger/action-row";

function toStepView(step: Step, actions: ActionView[]): StepView {
  const base = {
    id: step.id,
    seq: step.seq,
    parentId: step.parentId,
    threadId: step.threadId,
    createdAt: step.createdAt.toISOString(),
    startedAt: step.startedAt?.toISOString() ?? null,
    finishedAt: step.finishedAt?.toISOString() ?? null,
  };
  if (step.kind === "user") return { ...base, kind: "user", ...fromJsonText<UserBody>(step.body) };
  if (step.kind === "model") return { ...base, kind: "model", ...fromJsonText<ModelBody>(step.body) };
  const result = fromOptionalJsonText<ToolResult>(step.result);
  return {
    ...base,
    kind: "tool",
    ...fromJsonText<ToolBody>(step.body),
    text: result?.text ?? "",
    result,
    actions: actions.filter((action) => action.stepId === step.id && action.threadId === step.threadId),
  };
}

export async function stepViews(actor: Actor, steps: Step[]): Promise<StepView[]> {
  const calls = steps.filter((step) => step.kind === "tool");
  const where = {
    threadId: { in: [...new Set(calls.map((step) => step.threadId))] },
    stepId: { in: calls.map((step) => step.id) },
  };
  const rows =
    calls.length > 0
      ? await db().action.findMany({ ...ACTION_ROW, where, orderBy: { position: "asc" } })
      : [];
  const actions = await actionViews(actor, rows);
  return steps.map((step) => toStepView(step, actions));
}
