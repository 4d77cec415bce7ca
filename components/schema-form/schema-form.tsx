import { Tabs } from "radix-ui";
import { type ReactNode, useState } from "react";
import { Field } from "@/components/ui/controls";
import { shapeOf } from "@/lib/domain/form/field-shape";
import { hasProblems, typedAt } from "@/lib/domain/form/form-state";
import type { JsonObject } from "@/lib/domain/json";
import { FormContext, type FormHandle } from "./form-context";
import { MAX_FIELDS, ObjectFields } from "./schema-field";
import { JsonControl } from "./value-control";

const TAB =
  "h-6 rounded px-2 font-medium text-muted text-xs disabled:opacity-50 aria-selected:bg-raised aria-selected:text-ink aria-selected:shadow-control pointer-coarse:h-8";

/** Edits a JSON object through fields made from its schema, or as raw JSON. Both tabs hold the same value. */
export function SchemaForm({ schema, ...handle }: FormHandle & { schema: JsonObject | null }): ReactNode {
  const { form } = handle;
  const raw = typedAt(form, []);
  const tooMany = Object.keys(form.value).length > MAX_FIELDS;
  const [chosen, choose] = useState(raw ? "json" : "form");
  const tab = tooMany ? "json" : chosen;
  // Text that cannot be read yet has no place in the other tab, and leaving would lose it.
  const stuck = tab === "json" ? tooMany || Boolean(raw?.problem) : hasProblems(form);
  return (
    <FormContext value={handle}>
      <Tabs.Root value={tab} onValueChange={choose} className="space-y-3">
        <Tabs.List aria-label="Editor" className="inline-flex rounded-md bg-hover p-0.5">
          <Tabs.Trigger value="form" disabled={stuck && tab === "json"} className={TAB}>
            Form
          </Tabs.Trigger>
          <Tabs.Trigger value="json" disabled={stuck && tab === "form"} className={TAB}>
            JSON
          </Tabs.Trigger>
        </Tabs.List>
        <Tabs.Content value="form" tabIndex={-1} className="space-y-3 outline-none">
          <ObjectFields path={[]} shape={shapeOf(schema ?? undefined, form.value)} value={form.value} />
        </Tabs.Content>
        <Tabs.Content value="json" tabIndex={-1} className="outline-none">
          <Field label="Arguments as JSON" error={raw?.problem}>
            {(control) => <JsonControl path={[]} value={form.value} control={control} />}
          </Field>
        </Tabs.Content>
      </Tabs.Root>
    </FormContext>
  );
}
