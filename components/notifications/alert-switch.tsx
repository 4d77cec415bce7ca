"use client";

import { Bell, BellOff } from "lucide-react";
import { type ReactNode, useState, useSyncExternalStore } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { useHydrated } from "@/components/ui/use-operation";

const keyOf = (personId: string): string => `alerts-${personId}`;

/** Other tabs hear of a change from the browser, and this one from `setAlertsOn`. */
function subscribe(listener: () => void): () => void {
  addEventListener("storage", listener);
  return () => removeEventListener("storage", listener);
}

function setAlertsOn(personId: string, on: boolean): void {
  if (on) localStorage.setItem(keyOf(personId), "on");
  else localStorage.removeItem(keyOf(personId));
  dispatchEvent(new Event("storage"));
}

/** Whether this person has asked this browser for notifications, and it allows them. */
export function useAlertsOn(personId: string): boolean {
  return useSyncExternalStore(
    subscribe,
    () => globalThis.Notification?.permission === "granted" && localStorage.getItem(keyOf(personId)) !== null,
    () => false,
  );
}

/** Says what stands in the way, if anything does. */
async function tryNotifying(): Promise<string | undefined> {
  if (!isSecureContext) return "Browsers show notifications only for pages on HTTPS or localhost.";
  try {
    if ((await Notification.requestPermission()) !== "granted") {
      return "The browser did not allow notifications. Allow them in its settings for this site, then try again.";
    }
    new Notification("Notifications are on", {
      body: "Countersign will tell you when something waits for you.",
    });
  } catch {
    return "This browser does not show a page's notifications, as is usual on phones. An admin can send them to Slack.";
  }
}

export function AlertSwitch({ personId }: { personId: string }): ReactNode {
  const on = useAlertsOn(personId);
  const [problem, setProblem] = useState<string>();
  async function toggle(): Promise<void> {
    const found = on ? undefined : await tryNotifying();
    setProblem(found);
    if (!found) setAlertsOn(personId, !on);
  }
  return (
    <>
      <div className="flex items-center gap-2">
        <Button disabled={!useHydrated()} onClick={toggle}>
          {on ? <BellOff /> : <Bell />}
          {on ? "Turn off" : "Turn on"}
        </Button>
        <span role="status">{on && <Badge tone="good">On in this browser</Badge>}</span>
      </div>
      <ErrorNotice error={problem ? { message: problem } : null} />
    </>
  );
}
