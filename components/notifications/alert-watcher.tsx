"use client";

import { lazy, type ReactNode, Suspense } from "react";
import { useAlertsOn } from "./use-alerts-on";

const Announcer = lazy(() => import("./announcer"));

export function AlertWatcher({ personId }: { personId: string }): ReactNode {
  return <Suspense>{useAlertsOn(personId) && <Announcer />}</Suspense>;
}
