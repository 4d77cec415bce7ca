import clsx from "clsx";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import type { SignOnRefusal } from "@/lib/domain/people";

const PROBLEMS: Record<SignOnRefusal | "unreachable" | "access_denied", string> = {
  unreachable: "The sign-in provider did not answer. Try again, or use a password.",
  access_denied: "The provider did not let you in.",
  deactivated: "This account is deactivated. Ask an admin.",
  signup_disabled:
    "That account at the provider is not known here. Open your invitation link, or sign in with your password and connect it under Your account. If you have neither, ask an admin.",
  account_not_linked:
    "Your address has an account here, which is not connected to that account at the provider. Sign in with your password and connect it under Your account, or ask an admin for a reset link.",
  needs_link:
    "Your provider does not confirm your address. Open your invitation link, and continue from there.",
  other_address:
    "The invitation is for another address. Switch accounts at the provider and open the link again, or choose a password there.",
  link_spent: "That link has been used or has expired. Ask an admin for a new one.",
  taken:
    "That account at the provider is connected to someone else here. Switch accounts there, and try again.",
  signed_out: "You were signed out in the meantime, so nothing was connected. Try again.",
};

const OTHER =
  "Single sign-on did not finish. Try again. If it keeps failing, an admin will find why in the log.";

/** By the code in the URL, which anyone can write and so is never shown. */
export function SignOnProblem({ error }: { error: unknown }): ReactNode {
  if (error === undefined) return null;
  const message = Object.entries(PROBLEMS).find(([code]) => code === error)?.[1] ?? OTHER;
  return <ErrorNotice error={{ message }} />;
}

type Query = { next: string } | { invite: string } | { reset: string };

export function SingleSignOn({ query, error }: { query: Query; error?: unknown }): ReactNode {
  return (
    <>
      <SignOnProblem error={error} />
      <a
        href={`/api/auth/sign-in/oidc?${new URLSearchParams(query)}`}
        className={clsx(buttonClass(), "w-full")}
      >
        Continue with single sign-on
      </a>
      <p className="text-center text-muted text-xs">or with a password</p>
    </>
  );
}
