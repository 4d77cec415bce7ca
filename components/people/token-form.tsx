"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/controls";
import { ErrorNotice } from "@/components/ui/notice";
import { ShownOnce } from "@/components/ui/shown-once";
import { useChange } from "@/components/ui/use-change";
import type { Operation } from "@/components/ui/use-operation";

type Props = { create: Operation<{ name: string; days?: number }, { token: string }> };

export function TokenForm({ create }: Props): ReactNode {
  const { run, disabled, error, errorAt } = useChange(create);
  const [token, setToken] = useState<string>();

  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const values = new FormData(form);
    const result = await run({
      name: String(values.get("name")),
      days: Number(values.get("days")) || undefined,
    });
    if (!result?.ok) return;
    setToken(result.value.token);
    form.reset();
  }

  return (
    <>
      <form method="post" className="grid items-start gap-2 sm:grid-cols-[1fr_auto_auto]" onSubmit={submit}>
        <Field label="What it is for" error={errorAt("name")}>
          {(control) => <Input {...control} name="name" required maxLength={100} autoComplete="off" />}
        </Field>
        <Field label="Expires">
          {(control) => (
            <Select {...control} name="days" defaultValue="90" className="w-full">
              <option value="7">In 7 days</option>
              <option value="90">In 90 days</option>
              <option value="365">In a year</option>
              <option value="">Never</option>
            </Select>
          )}
        </Field>
        <Button type="submit" variant="primary" className="sm:mt-6" disabled={disabled}>
          Create token
        </Button>
      </form>
      {!errorAt("name") && <ErrorNotice error={error} />}
      {token && <ShownOnce label="New token" hint="Copy it now. It is not shown again." value={token} />}
    </>
  );
}
