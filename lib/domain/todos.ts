import { isRecord } from "./json";
import type { StepView } from "./step";

export type Todo = { content: string; status: string };

export function toTodos(value: unknown): Todo[] {
  return (Array.isArray(value) ? value : []).flatMap((todo) =>
    isRecord(todo) ? [{ content: String(todo.content), status: String(todo.status) }] : [],
  );
}

/** The list that a step wrote, as a reviewer left it. Undefined if it wrote none. */
function todosWrittenBy(step: StepView): Todo[] | undefined {
  if (step.kind !== "tool" || step.tool !== "write_todos" || !step.result || step.result.isError) return;
  const [action] = step.actions;
  if (action && action.status !== "succeeded") return;
  return toTodos((action?.executedArgs ?? step.args).todos);
}

/** The agent's own latest list. One that is finished lapses with the next message. */
export function currentTodos(steps: StepView[]): Todo[] {
  const step = steps.findLast((one) => one.parentId === null && todosWrittenBy(one));
  if (!step) return [];
  const todos = todosWrittenBy(step) ?? [];
  const isPast = steps.some(({ kind, seq }) => kind === "user" && seq > step.seq);
  return isPast && todos.every(({ status }) => status === "completed") ? [] : todos;
}
