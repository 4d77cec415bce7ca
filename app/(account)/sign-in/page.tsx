import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { currentActor } from "@/app/_server/page-actor";
import { AccountForm } from "@/components/people/account-form";
import { Notice } from "@/components/ui/notice";
import { needsFirstAdmin } from "@/lib/server/users/needs-first-admin";
import { enter } from "../actions";

export const metadata: Metadata = { title: "Sign in" };

/** One slash, then only characters that no browser can read as the start of another host. */
const OWN_PATH = /^\/(?:\w[\w/-]*)?(?:\?[\w%&=+.*~-]*)?$/;

export default async function SignInPage(props: {
  searchParams: Promise<{ next?: unknown }>;
}): Promise<ReactNode> {
  const wanted = (await props.searchParams).next;
  const next = typeof wanted === "string" && OWN_PATH.test(wanted) ? wanted : "/";
  if (await currentActor()) redirect(next);
  return (
    <>
      <h1 className="font-semibold text-lg">Sign in</h1>
      {(await needsFirstAdmin()) && (
        <Notice tone="accent">
          There is no admin yet. Open the link that Countersign printed in the terminal when it started.
        </Notice>
      )}
      <AccountForm
        fields={[
          { name: "email", label: "Email", type: "email", autoComplete: "username" },
          { name: "password", label: "Password", type: "password", autoComplete: "current-password" },
        ]}
        button="Sign in"
        submit={enter}
        next={next}
      />
      <p className="text-muted">No account? Ask an admin for an invite link.</p>
    </>
  );
}
