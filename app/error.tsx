"use client";

import { TriangleAlert } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, startTransition, useEffect, useEffectEvent } from "react";
import { Button } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/page-frame";

const RETRY_MS = 2000;

/** The usual cause is a database that is restarting, so the page tries again once the server is healthy. */
export default function ErrorPage({
  error,
  reset,
}: {
  error: Error & { digest?: string };
  reset(): void;
}): ReactNode {
  const router = useRouter();
  function retry(): void {
    startTransition(() => {
      router.refresh();
      reset();
    });
  }
  const retryIfUp = useEffectEvent(async () => {
    const response = await fetch("/api/v1/agents").catch(() => null);
    if (response && response.status < 500) retry();
  });
  useEffect(() => {
    const timer = setInterval(retryIfUp, RETRY_MS);
    return () => clearInterval(timer);
  }, []);

  return (
    <EmptyState
      icon={TriangleAlert}
      title="This page could not be shown"
      action={<Button onClick={retry}>Try again</Button>}
    >
      It will keep trying. If this lasts, an admin can find the cause in the server's log
      {error.digest && ` under ${error.digest}`}.
    </EmptyState>
  );
}
