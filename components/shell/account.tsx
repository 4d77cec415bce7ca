"use client";

import { LogOut, Settings, SunMoon } from "lucide-react";
import Link from "next/link";
import { useRouter } from "next/navigation";
import type { ReactNode } from "react";
import { toast } from "sonner";
import { useCommands } from "@/components/commands/commands";
import { VisibleText } from "@/components/content/visible-text";
import { Button, buttonClass } from "@/components/ui/button";
import { type Operation, useOperation } from "@/components/ui/use-operation";
import { forgetStored } from "@/components/ui/use-stored";
import type { Actor } from "@/lib/domain/people";
import { humanize } from "@/lib/domain/text";

const YEAR_SECONDS = 365 * 24 * 3600;

/** Switching to what the system prefers goes back to following the system. */
function switchTheme(): void {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const next = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = next === system ? "" : next;
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS
  document.cookie = `theme=${dataset.theme}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}

export function Account({ actor, signOut }: { actor: Actor; signOut: Operation<void> }): ReactNode {
  const router = useRouter();
  const { run } = useOperation(signOut);
  async function leave(): Promise<void> {
    const result = await run();
    if (result?.ok) {
      forgetStored();
      location.assign("/sign-in");
    } else if (result) toast.error(result.error.message);
  }
  useCommands([
    {
      label: "Your account: notifications, tokens, password",
      group: "Go to",
      run: () => router.push("/account"),
    },
    { label: "Switch between light and dark", group: "General", run: switchTheme },
    { label: "Sign out", group: "General", run: leave },
  ]);
  return (
    <div className="flex items-center pl-2">
      <div className="min-w-0 flex-1">
        <p className="truncate font-medium">
          <VisibleText text={actor.name} />
        </p>
        <p className="text-muted text-xs">{humanize(actor.role)}</p>
      </div>
      <Link
        href="/account"
        prefetch={false}
        aria-label="Your account"
        title="Your account"
        className={buttonClass({ variant: "ghost", size: "icon" })}
      >
        <Settings />
      </Link>
      <Button
        variant="ghost"
        size="icon"
        aria-label="Switch between light and dark"
        title="Light or dark"
        onClick={switchTheme}
      >
        <SunMoon />
      </Button>
      <Button variant="ghost" size="icon" aria-label="Sign out" title="Sign out" onClick={leave}>
        <LogOut />
      </Button>
    </div>
  );
}
