import { type ReactNode, useState } from "react";
import { JsonText, ValueView } from "@/components/content/value-view";
import { Button } from "@/components/ui/button";
import { Section } from "@/components/ui/page-frame";
import type { ActionView } from "@/lib/domain/action";
import { shapeOf } from "@/lib/domain/form/field-shape";

export function ActionArguments({ action }: { action: ActionView }): ReactNode {
  const [raw, setRaw] = useState(false);
  const args = action.currentArgs;
  const isQuestion = action.kind === "question";
  // A question that is only text is its own summary.
  if (isQuestion && Object.values(args).every((value) => value === action.summary)) return null;
  return (
    <Section
      title={isQuestion ? "Details" : action.edited ? "Arguments, as edited" : "Arguments"}
      aside={
        <Button variant="ghost" size="small" className="-my-1.5" onClick={() => setRaw(!raw)}>
          {raw ? "Show as fields" : "Show raw call"}
        </Button>
      }
    >
      {raw ? (
        <div className="rounded-lg border bg-subtle px-3 py-2">
          <JsonText value={{ tool: action.tool, args }} />
        </div>
      ) : (
        <ValueView
          value={args}
          shape={shapeOf((!isQuestion && !action.inputArgs && action.schema) || undefined, args)}
        />
      )}
    </Section>
  );
}
