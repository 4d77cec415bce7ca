import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { AccountForm } from "@/components/people/account-form";
import { ROLE_DESCRIPTIONS } from "@/lib/domain/people";
import { PASSWORD_LENGTH } from "@/lib/server/users/auth";
import { readInvite } from "@/lib/server/users/read-invite";
import { join } from "../../actions";

export const metadata: Metadata = { title: "Create your account" };

export default async function InvitePage({
  params,
}: {
  params: Promise<{ token: string }>;
}): Promise<ReactNode> {
  const { token } = await params;
  const invite = await readInvite(token);
  if (!invite) {
    return (
      <>
        <h1 className="font-semibold text-lg">This link no longer works</h1>
        <p className="text-muted">
          It has been used or has expired. Ask an admin for a new one, or{" "}
          <Link href="/sign-in" className="link">
            sign in
          </Link>
          .
        </p>
      </>
    );
  }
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
      <AccountForm
        fields={[
          { name: "name", label: "Name", autoComplete: "name" },
          { name: "email", label: "Email", type: "email", autoComplete: "username" },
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
