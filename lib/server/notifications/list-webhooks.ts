import type { AlertEvent, DeliveryView, WebhookView } from "@/lib/domain/alert";
import { type Actor, can, requirePermission } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import type { Delivery, Webhook } from "@/lib/infra/generated/client";

const SHOWN = 5;
const FAILING = { error: { not: null } };

function toDeliveryView(row: Delivery): DeliveryView {
  const { id, event, actionId, attempts, error, dueAt } = row;
  const status = row.deliveredAt ? "delivered" : dueAt ? "queued" : "failed";
  const times = { createdAt: row.createdAt.toISOString(), nextAttemptAt: dueAt?.toISOString() ?? null };
  return { id, event, actionId, status, attempts, error, ...times };
}

async function toWebhookView({ id, kind, name, host, events }: Webhook): Promise<WebhookView> {
  const newest = { orderBy: { position: "desc" }, take: SHOWN } as const;
  const [failing, failed, others] = await Promise.all([
    db().delivery.count({ where: { webhookId: id, ...FAILING } }),
    db().delivery.findMany({ where: { webhookId: id, ...FAILING }, ...newest }),
    db().delivery.findMany({ where: { webhookId: id, error: null }, ...newest }),
  ]);
  const deliveries = [
    ...new Map([...failed, ...others].map((row) => [row.id, toDeliveryView(row)])).values(),
  ];
  return { id, kind, name, host, events: events as AlertEvent[], failing, deliveries };
}

export async function listWebhooks(actor: Actor): Promise<WebhookView[]> {
  requirePermission(actor, "readWebhooks");
  return Promise.all((await db().webhook.findMany({ orderBy: { createdAt: "asc" } })).map(toWebhookView));
}

/** How many webhooks have a message that is not getting through, for those who can mend them. */
export async function countFailingWebhooks(actor: Actor): Promise<number> {
  return can(actor, "manageWebhooks") ? db().webhook.count({ where: { deliveries: { some: FAILING } } }) : 0;
}
