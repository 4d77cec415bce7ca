import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { SignInOutcome } from "@/lib/domain/agent";

const WORDS: Record<SignInOutcome, string> = {
  done: "Signed in. Everyone who uses this agent now acts through that account.",
  refused: "The sign-in was not allowed, so nothing changed.",
  expired: "That sign-in has expired, was already used, or was begun by someone else. Sign in again.",
  failed: "The server did not complete the sign-in. Check its oauth settings in the config, then try again.",
};

/** `outcome` comes from the address bar. */
export function SignInNotice({ outcome = "" }: { outcome?: string }): ReactNode {
  if (!Object.hasOwn(WORDS, outcome)) return null;
  return (
    <Notice role="status" tone={outcome === "done" ? "good" : "warn"}>
      {WORDS[outcome as SignInOutcome]}
    </Notice>
  );
}
