import { createContext, use } from "react";
import type { FieldError } from "@/lib/domain/errors";
import { type FormState, typedAt } from "@/lib/domain/form/form-state";
import { type JsonPath, samePath } from "@/lib/domain/json-path";

export type FormHandle = { form: FormState; errors: FieldError[]; onChange(form: FormState): void };

export const FormContext = createContext<FormHandle | null>(null);

export function useFormField(path: JsonPath): FormHandle & { error: string | undefined } {
  const handle = use(FormContext);
  if (!handle) throw new Error("A field must be inside a SchemaForm.");
  const fromServer = handle.errors.find((error) => samePath(error.path, path))?.message;
  return { ...handle, error: typedAt(handle.form, path)?.problem ?? fromServer };
}
