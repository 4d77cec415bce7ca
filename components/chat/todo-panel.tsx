import clsx from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { TodoList } from "@/components/files/todo-list";
import type { Todo } from "@/lib/domain/todos";

/** The agent's plan, above the composer. It is open while there is work left, unless the person closes it. */
export function TodoPanel({ todos }: { todos: Todo[] }): ReactNode {
  const [chosen, choose] = useState<boolean>();
  if (todos.length === 0) return null;
  const done = todos.filter(({ status }) => status === "completed").length;
  const current = todos.find(({ status }) => status === "in_progress");
  const open = chosen ?? done < todos.length;
  return (
    <section aria-label="Plan" className="rounded-xl border bg-subtle px-3 py-1">
      <div className="flex items-center gap-3">
        <button
          type="button"
          aria-expanded={open}
          className="flex min-h-7 shrink-0 items-center gap-1.5 rounded font-medium"
          onClick={() => choose(!open)}
        >
          <ChevronRight aria-hidden className={clsx("size-3.5 text-muted transition", open && "rotate-90")} />
          Todos{" "}
          <span className="font-normal text-muted tabular-nums">
            {done} of {todos.length} done
          </span>
        </button>
        {!open && current && (
          <span className="truncate">
            <VisibleText text={current.content} />
          </span>
        )}
      </div>
      {open && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
        <div tabIndex={0} className="relative max-h-[14dvh] overflow-y-auto pb-1.5">
          <TodoList todos={todos} />
        </div>
      )}
    </section>
  );
}
