import { Webhook } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/or-not-found";
import { pageActor } from "@/app/_server/page-actor";
import { WebhookCard } from "@/components/notifications/webhook-card";
import { WebhookForm } from "@/components/notifications/webhook-form";
import { EmptyState } from "@/components/ui/empty-state";
import { PageBody } from "@/components/ui/page-body";
import { PageHeader } from "@/components/ui/page-header";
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
        {webhooks.map((webhook) => (
          <WebhookCard key={webhook.id} webhook={webhook} operations={operations} />
        ))}
        {webhooks.length === 0 && (
          <EmptyState icon={Webhook} title="No webhooks">
            A webhook tells Slack or a service of yours when an action needs a person.
          </EmptyState>
        )}
      </PageBody>
    </>
  );
}
