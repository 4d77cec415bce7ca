import type { Metadata } from "next";
import type { ReactNode } from "react";
import { AccountForm } from "@/components/people/account-form";
import { SpentLink } from "@/components/people/spent-link";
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
        <p className="text-muted wrap-anywhere">For {person.email}. This signs you out everywhere else.</p>
      </div>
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
