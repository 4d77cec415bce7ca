import clsx from "clsx";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";

const UNVERIFIED = "Your provider has not confirmed your email address. Confirm it there, or ask an admin.";

/** By the code in the URL, which anyone can write and so is never shown. */
const PROBLEMS = new Map<unknown, string>([
  ["unreachable", "The sign-in provider did not answer. Try again, or use a password."],
  ["signup_disabled", "Your address has no account here. Ask an admin to invite it."],
  ["deactivated", "This account is deactivated. Ask an admin."],
  ["access_denied", "The provider did not let you in."],
  ["account_not_linked", UNVERIFIED],
]);

const OTHER =
  "Single sign-on did not finish. Try again. If it keeps failing, an admin will find why in the log.";

export function SingleSignOn({ next, error }: { next: string; error?: unknown }): ReactNode {
  return (
    <>
      {error !== undefined && <ErrorNotice error={{ message: PROBLEMS.get(error) ?? OTHER }} />}
      <a
        href={`/api/auth/sign-in/oidc?next=${encodeURIComponent(next)}`}
        className={clsx(buttonClass(), "w-full")}
      >
        Continue with single sign-on
      </a>
      <p className="text-center text-muted text-xs">or with a password</p>
    </>
  );
}
