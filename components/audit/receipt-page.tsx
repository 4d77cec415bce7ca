"use client";

import { Download, History, Inbox } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { useLive } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { buttonClass } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { PageBody, PageHeader, Section } from "@/components/ui/page-frame";
import type { Receipt } from "@/lib/domain/audit";
import { EntryList } from "./entry-list";
import { ReceiptView } from "./receipt-view";

export function ReceiptPage({ first }: { first: Receipt }): ReactNode {
  const receipt = useLive(queries.receipt(first), first);
  const { actionId, threadId, threadDeleted, entries } = receipt;
  // Format 1, whose entries name no attempt, deleted actions with their thread.
  const hasCard = !threadDeleted || entries.some(({ details }) => details.attempt !== undefined);
  const ghost = `${buttonClass({ variant: "ghost", size: "small" })} print:hidden`;
  return (
    <>
      <PageHeader title="Receipt">
        {hasCard && (
          <Link href={`/inbox/${actionId}`} prefetch={false} className={ghost}>
            <Inbox /> Card
          </Link>
        )}
        {threadId && !threadDeleted && (
          <Link href={`/timeline/${threadId}`} prefetch={false} className={ghost}>
            <History /> Timeline
          </Link>
        )}
        <a
          href={`/api/v1/actions/${actionId}/receipt`}
          download={`receipt-${actionId}.json`}
          className={ghost}
        >
          <Download /> JSON
        </a>
      </PageHeader>
      <PageBody label="The action's record">
        {threadDeleted && <Notice>Its thread has been deleted. This is what the audit trail keeps.</Notice>}
        <ReceiptView receipt={receipt} />
        <Section title="In the audit trail" aside={<code>{actionId}</code>}>
          <EntryList entries={entries} onReceipt />
        </Section>
      </PageBody>
    </>
  );
}
