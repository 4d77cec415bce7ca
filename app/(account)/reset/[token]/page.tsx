import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AccountForm } from "@/components/people/account-form";
import { SingleSignOn } from "@/components/people/single-sign-on";
import { SpentLink } from "@/components/people/spent-link";
import { settings } from "@/lib/infra/settings";
import { PASSWORD_LENGTH } from "@/lib/server/users/credentials";
import { readPasswordReset } from "@/lib/server/users/passwords";
import { reset } from "../../actions";

export const metadata: Metadata = { title: "Set your password" };

export default async function ResetPage(props: { params: Promise<{ token: string }> }): Promise<ReactNode> {
  const { token } = await props.params;
  const person = await readPasswordReset(token);
  if (!person) return <SpentLink />;
  return (
    <>
      <div>
        <h1 className="font-semibold text-lg">Set your password</h1>
        <p className="text-muted wrap-anywhere">
          For {person.email}. This signs you out everywhere else.
          {settings.get().oidc && " If you continue with single sign-on, it becomes your only way in."}
        </p>
      </div>
      {settings.get().oidc && <SingleSignOn query={{ reset: token }} />}
      <AccountForm
        fields={[
          {
            name: "password",
            label: "New password",
            type: "password",
            autoComplete: "new-password",
            hint: `At least ${PASSWORD_LENGTH.min} characters.`,
          },
        ]}
        hidden={{ token }}
        button="Set password"
        submit={reset}
        next="/"
      />
    </>
  );
}
