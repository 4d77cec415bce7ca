import type { Metadata } from "next";
import type { ReactNode } from "react";
import { pageActor } from "@/app/_server/pages";
import { AlertSwitch } from "@/components/notifications/alert-switch";
import { AccountForm } from "@/components/people/account-form";
import { TokenForm, TokenList } from "@/components/people/tokens";
import { Notice } from "@/components/ui/notice";
import { PageBody, PageHeader, Panel } from "@/components/ui/page-frame";
import { can } from "@/lib/domain/people";
import { listTokens } from "@/lib/server/tokens";
import { PASSWORD_LENGTH } from "@/lib/server/users/credentials";
import { hasPassword } from "@/lib/server/users/passwords";
import { newPassword, newToken, revoke } from "./actions";

export const metadata: Metadata = { title: "Your account" };

export default async function AccountPage(props: {
  searchParams: Promise<{ changed?: string }>;
}): Promise<ReactNode> {
  const actor = await pageActor();
  const [tokens, usesPassword, { changed }] = await Promise.all([
    listTokens(actor),
    hasPassword(actor),
    props.searchParams,
  ]);
  return (
    <>
      <PageHeader title="Your account">
        <span className="truncate text-muted">{actor.email}</span>
      </PageHeader>
      <PageBody label="Your account">
        {changed && (
          <Notice tone="good" role="status">
            Your password is changed, and your other sessions have ended.
          </Notice>
        )}
        {can(actor, "chat") && (
          <Panel
            title="Browser notifications"
            about="While a tab is open, this browser tells you when something starts to wait for you, is about to expire, or has an unknown outcome."
          >
            <AlertSwitch personId={actor.id} />
          </Panel>
        )}
        <Panel
          title="API tokens"
          about={
            <>
              A token acts as you, with your role, in the{" "}
              <a href="/api/v1/openapi.json" className="link">
                HTTP API
              </a>
              .
            </>
          }
        >
          <TokenForm create={newToken} />
          <TokenList tokens={tokens} revoke={revoke} />
        </Panel>
        {usesPassword && (
          <Panel
            title="Password"
            about="Changing it signs you out everywhere else. Your tokens keep working."
          >
            <div className="max-w-xs">
              <AccountForm
                fields={[
                  {
                    name: "current",
                    label: "Current password",
                    type: "password",
                    autoComplete: "current-password",
                  },
                  {
                    name: "password",
                    label: "New password",
                    type: "password",
                    autoComplete: "new-password",
                    hint: `At least ${PASSWORD_LENGTH.min} characters.`,
                  },
                ]}
                button="Change password"
                submit={newPassword}
                next="/account?changed=1"
              />
            </div>
          </Panel>
        )}
      </PageBody>
    </>
  );
}
