import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Badge } from "@/components/ui/badge";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Time } from "@/components/ui/time";
import type { Operation } from "@/components/ui/use-operation";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import type { TokenView } from "@/lib/domain/people";

type Props = { tokens: TokenView[]; withOwners?: boolean; revoke?: Operation<{ tokenId: string }> };

export function TokenList({ tokens, withOwners, revoke }: Props): ReactNode {
  if (tokens.length === 0) return null;
  return (
    <ul className="divide-y border-t">
      {tokens.map(({ id, name, hint, owner, lastUsedAt, expiresAt }) => {
        const expired = expiresAt !== null && Date.parse(expiresAt) <= Date.now();
        return (
          <li key={id} className="flex items-center gap-3 py-2.5 last:pb-0">
            <div className="min-w-0 flex-1 wrap-anywhere">
              <p className="font-medium">
                <VisibleText text={name} /> <code className="font-normal text-muted text-xs">…{hint}</code>
              </p>
              <p className="text-muted">
                {withOwners && `${spellInvisible(owner.name)} · `}
                {lastUsedAt ? (
                  <>
                    Used <Time at={lastUsedAt} />
                  </>
                ) : (
                  "Never used"
                )}
                {expiresAt && !expired && (
                  <>
                    {" "}
                    · expires <Time at={expiresAt} />
                  </>
                )}
              </p>
            </div>
            {expired && <Badge>Expired</Badge>}
            {revoke && (
              <ConfirmButton
                verb="Revoke"
                subject={spellInvisible(name)}
                consequence="Whatever uses this token is refused from now on."
                operation={revoke}
                input={{ tokenId: id }}
              />
            )}
          </li>
        );
      })}
    </ul>
  );
}
