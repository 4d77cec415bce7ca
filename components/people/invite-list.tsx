import type { ReactNode } from "react";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Panel } from "@/components/ui/panel";
import { Time } from "@/components/ui/time";
import type { Operation } from "@/components/ui/use-operation";
import type { InviteView } from "@/lib/domain/people";
import { humanize } from "@/lib/domain/text";

type Props = { invites: InviteView[]; withdraw?: Operation<{ inviteId: string }> };

export function InviteList({ invites, withdraw }: Props): ReactNode {
  if (invites.length === 0) return null;
  return (
    <Panel title="Open invitations">
      <ul className="divide-y border-t">
        {invites.map(({ id, role, email, expiresAt }) => (
          <li key={id} className="flex items-center gap-3 py-2.5 last:pb-0">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">{email ?? "Anyone with the link"}</p>
              <p className="text-muted">
                {humanize(role)} · expires <Time at={expiresAt} />
              </p>
            </div>
            {withdraw && (
              <ConfirmButton
                verb="Withdraw"
                subject={`the invitation for ${email ?? `one ${role}`}`}
                consequence="Its link stops working."
                operation={withdraw}
                input={{ inviteId: id }}
              />
            )}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
