"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/controls";
import { ErrorNotice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { ShownOnce } from "@/components/ui/shown-once";
import { useChange } from "@/components/ui/use-change";
import { useHydrated } from "@/components/ui/use-hydrated";
import type { Operation } from "@/components/ui/use-operation";
import { type OneTimeLink, ROLE_DESCRIPTIONS, type Role } from "@/lib/domain/people";
import { RoleOptions } from "./role-options";

type Props = { invite: Operation<{ role: Role; email?: string }, OneTimeLink> };

export function InviteForm({ invite }: Props): ReactNode {
  const [role, setRole] = useState<Role>("reviewer");
  const [link, setLink] = useState<{ url: string; hint: string }>();
  const { run, disabled, error, errorAt } = useChange(invite);
  const hydrated = useHydrated();

  async function create(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const email = String(new FormData(form).get("email")).trim() || undefined;
    const result = await run({ role, email });
    if (!result?.ok) return;
    const hint = `It makes one ${role} account${email ? ` for ${email}` : ""}, lasts 7 days, and is shown only now.`;
    setLink({ url: result.value.url, hint });
  }

  return (
    <Panel title="Invite by link">
      <form method="post" className="space-y-3" onSubmit={create}>
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label="Role" hint={ROLE_DESCRIPTIONS[role]}>
            {(control) => (
              <Select
                {...control}
                className="w-full"
                disabled={!hydrated}
                value={role}
                onChange={({ target }) => setRole(target.value as Role)}
              >
                <RoleOptions />
              </Select>
            )}
          </Field>
          <Field
            label="Email (optional)"
            hint="Only this address can then use the link."
            error={errorAt("email")}
          >
            {(control) => <Input {...control} name="email" type="email" autoComplete="off" />}
          </Field>
        </div>
        <Button type="submit" variant="primary" disabled={disabled}>
          Create link
        </Button>
      </form>
      {!errorAt("email") && <ErrorNotice error={error} />}
      {link && <ShownOnce label="Invite link" hint={link.hint} value={link.url} />}
    </Panel>
  );
}
