import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound, pageActor } from "@/app/_server/pages";
import { WebhookForm, WebhookList } from "@/components/notifications/webhook-list";
import { PageBody, PageHeader } from "@/components/ui/page-frame";
import { can } from "@/lib/domain/people";
import { listWebhooks } from "@/lib/server/notifications/webhooks";
import { addHook, removeHook, retryNow, sendTest } from "./actions";

export const metadata: Metadata = { title: "Webhooks" };

export default async function WebhooksPage(): Promise<ReactNode> {
  const actor = await pageActor();
  const webhooks = await orNotFound(listWebhooks(actor));
  const operations = can(actor, "manageWebhooks") ? { sendTest, retryNow, removeHook } : undefined;
  return (
    <>
      <PageHeader title="Webhooks" />
      <PageBody label="Webhooks">
        {operations && <WebhookForm add={addHook} />}
        <WebhookList first={webhooks} operations={operations} />
      </PageBody>
    </>
  );
}
