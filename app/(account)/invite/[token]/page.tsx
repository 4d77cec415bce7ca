import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AccountForm } from "@/components/people/account-form";
import { SingleSignOn } from "@/components/people/single-sign-on";
import { SpentLink } from "@/components/people/spent-link";
import { ROLE_DESCRIPTIONS } from "@/lib/domain/people";
import { settings } from "@/lib/infra/settings";
import { PASSWORD_LENGTH } from "@/lib/server/users/credentials";
import { readInvite } from "@/lib/server/users/invites";
import { join } from "../../actions";

export const metadata: Metadata = { title: "Create your account" };

export default async function InvitePage({
  params,
}: {
  params: Promise<{ token: string }>;
}): Promise<ReactNode> {
  const { token } = await params;
  const invite = await readInvite(token);
  if (!invite) return <SpentLink />;
  return (
    <>
      <div>
        <h1 className="font-semibold text-lg">
          {invite.first ? "Create the admin account" : `Join as ${invite.role}`}
        </h1>
        <p className="text-muted">
          {invite.first ? "You can invite everyone else afterwards." : ROLE_DESCRIPTIONS[invite.role]}
        </p>
      </div>
      {invite.email && settings.get().oidc && <SingleSignOn query={{ invite: token }} />}
      <AccountForm
        fields={[
          { name: "name", label: "Name", autoComplete: "name" },
          {
            name: "email",
            label: "Email",
            type: "email",
            autoComplete: "username",
            defaultValue: invite.email ?? "",
            readOnly: invite.email !== null,
          },
          {
            name: "password",
            label: "Password",
            type: "password",
            autoComplete: "new-password",
            hint: `At least ${PASSWORD_LENGTH.min} characters.`,
          },
        ]}
        hidden={{ token }}
        button="Create account"
        submit={join}
        next="/"
      />
    </>
  );
}
