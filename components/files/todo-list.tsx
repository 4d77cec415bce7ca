import clsx from "clsx";
import { Circle, CircleCheck, CircleDot } from "lucide-react";
import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { humanize } from "@/lib/domain/text";
import type { StateView } from "@/lib/domain/timeline";

export function TodoList({ todos }: Pick<StateView, "todos">): ReactNode {
  return (
    <ul aria-label="Todos" className="space-y-1">
      {[...todos.entries()].map(([index, { content, status }]) => {
        const Icon = status === "completed" ? CircleCheck : status === "in_progress" ? CircleDot : Circle;
        return (
          <li
            key={index}
            className={clsx("flex gap-2 wrap-anywhere", status === "completed" && "text-muted")}
          >
            <Icon
              role="img"
              aria-hidden={false}
              aria-label={humanize(status)}
              className={clsx(
                "mt-0.75 size-3.5 shrink-0",
                status === "completed" && "text-good",
                status === "in_progress" && "text-accent-ink",
              )}
            />
            <span className="min-w-0">
              <VisibleText text={content} />
            </span>
          </li>
        );
      })}
    </ul>
  );
}
