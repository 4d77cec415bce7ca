"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/controls";
import { CopyButton } from "@/components/ui/copy-button";
import { ErrorNotice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-hydrated";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import { ROLE_DESCRIPTIONS, ROLES, type Role } from "@/lib/domain/people";
import { humanize } from "@/lib/domain/text";

export function InviteForm({ invite }: { invite: Operation<{ role: Role }, { url: string }> }): ReactNode {
  const [role, setRole] = useState<Role>("reviewer");
  const [link, setLink] = useState<{ url: string; role: Role }>();
  const { run, busy, error } = useOperation(invite);
  const hydrated = useHydrated();

  async function create(): Promise<void> {
    const result = await run({ role });
    if (result?.ok) setLink({ url: new URL(result.value.url, location.href).href, role });
  }

  return (
    <div className="space-y-3 rounded-lg border p-4">
      <h2 className="font-medium text-base">Invite by link</h2>
      <Field label="Role" hint={ROLE_DESCRIPTIONS[role]}>
        {(control) => (
          <div className="flex gap-2">
            <Select
              {...control}
              disabled={!hydrated}
              value={role}
              onChange={({ target }) => setRole(target.value as Role)}
            >
              {ROLES.map((each) => (
                <option key={each} value={each}>
                  {humanize(each)}
                </option>
              ))}
            </Select>
            <Button variant="primary" disabled={!hydrated || busy} onClick={create}>
              Create link
            </Button>
          </div>
        )}
      </Field>
      <ErrorNotice error={error} />
      {link && (
        <Field label="Invite link" hint={`It makes one ${link.role} account, and is shown only now.`}>
          {(control) => (
            <div className="flex gap-2">
              <Input
                {...control}
                readOnly
                value={link.url}
                className="font-mono text-xs"
                onFocus={({ target }) => target.select()}
              />
              <CopyButton text={link.url} label="Copy" />
            </div>
          )}
        </Field>
      )}
    </div>
  );
}
