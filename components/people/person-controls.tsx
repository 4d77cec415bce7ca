"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Select } from "@/components/ui/controls";
import { Dialog } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/notice";
import { ShownOnce } from "@/components/ui/shown-once";
import { useChange } from "@/components/ui/use-change";
import { useHydrated } from "@/components/ui/use-hydrated";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import { type OneTimeLink, type PersonView, ROLE_DESCRIPTIONS, type Role } from "@/lib/domain/people";
import { RoleOptions } from "./role-options";

export type PersonOperations = {
  update: Operation<{ personId: string; role?: Role; active?: boolean }>;
  resetLink: Operation<{ personId: string }, OneTimeLink>;
};

type Props = PersonOperations & { person: PersonView; isMe: boolean };

export function PersonControls({ person, isMe, update, resetLink }: Props): ReactNode {
  const change = useChange(update);
  const reset = useOperation(resetLink);
  const hydrated = useHydrated();
  // Saved by a button, since arrow keys on a closed list pass through every role.
  const [chosen, setChosen] = useState(person.role);
  const [saved, setSaved] = useState(person.role);
  if (saved !== person.role) {
    setSaved(person.role);
    setChosen(person.role);
  }
  const [link, setLink] = useState<string>();
  const [personId, name] = [person.id, spellInvisible(person.name)];

  async function makeLink(): Promise<void> {
    const result = await reset.run({ personId });
    if (result?.ok) setLink(result.value.url);
  }
  function choose(role: Role): void {
    setChosen(role);
    change.clearError();
  }

  return (
    <>
      <Select
        aria-label={`Role of ${name}`}
        disabled={!hydrated}
        value={chosen}
        onChange={({ target }) => choose(target.value as Role)}
      >
        <RoleOptions />
      </Select>
      {person.active ? (
        <>
          <Button
            size="small"
            disabled={!hydrated}
            aria-label={`Reset password of ${name}`}
            onClick={makeLink}
          >
            Reset password
          </Button>
          <ConfirmButton
            verb="Deactivate"
            subject={name}
            consequence={`${isMe ? "You are" : "They are"} signed out at once, and the account's API tokens are revoked. Its threads and decisions stay on the record.`}
            operation={update}
            input={{ personId, active: false }}
          />
        </>
      ) : (
        <Button
          size="small"
          disabled={change.disabled}
          aria-label={`Reactivate ${name}`}
          onClick={() => change.run({ personId, active: true })}
        >
          Reactivate
        </Button>
      )}
      {chosen !== person.role && (
        <div className="flex w-full flex-wrap items-center justify-end gap-2">
          <p className="mr-auto text-muted">
            {ROLE_DESCRIPTIONS[chosen]} {isMe && "Only another admin could give you this role back."}
          </p>
          <Button size="small" onClick={() => choose(person.role)}>
            Cancel
          </Button>
          <Button
            size="small"
            variant="primary"
            aria-disabled={change.busy}
            onClick={() => change.run({ personId, role: chosen })}
          >
            Make {chosen}
          </Button>
        </div>
      )}
      <div className="w-full empty:hidden">
        <ErrorNotice error={change.error ?? reset.error} />
      </div>
      {link && (
        <Dialog
          title={`Reset the password of ${name}`}
          description="Send them this link. Their password and sessions last until it is used."
          onClose={() => setLink(undefined)}
        >
          <ShownOnce
            label="Reset link"
            hint="It works once, within 24 hours, and is shown only now."
            value={link}
          />
        </Dialog>
      )}
    </>
  );
}
