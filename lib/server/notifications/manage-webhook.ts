import { AppError } from "@/lib/domain/errors";
import { isId } from "@/lib/domain/id";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { type Transaction, transaction } from "@/lib/infra/database";
import { Prisma, type Webhook } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { scheduleDeliveries } from "./deliveries";
import { testBody } from "./webhook-body";

type Input = { webhookId: string };

async function withWebhook(
  actor: Actor,
  { webhookId }: Input,
  work: (tx: Transaction, webhook: Webhook) => Promise<unknown>,
): Promise<void> {
  requirePermission(actor, "manageWebhooks");
  await transaction(async (tx) => {
    const [webhook] = await tx.$queryRaw<Webhook[]>`
      SELECT * FROM webhooks WHERE id = ${isId(webhookId) ? webhookId : ""} FOR NO KEY UPDATE`;
    if (!webhook) throw new AppError("not_found", "There is no such webhook.");
    await work(tx, webhook);
  });
}

export function removeWebhook(actor: Actor, input: Input): Promise<void> {
  return withWebhook(actor, input, async (tx, { id, name, host }) => {
    await appendAudit(tx, { type: "webhook.removed", actor, details: { webhookId: id, name, host } });
    await tx.webhook.delete({ where: { id } });
  });
}

export function testWebhook(actor: Actor, input: Input): Promise<void> {
  return withWebhook(actor, input, (tx, { id: webhookId, kind }) => {
    const [id, body] = [newId(), testBody(kind, settings.get().origin)];
    return scheduleDeliveries(
      tx,
      Prisma.sql`
        INSERT INTO deliveries (id, key, "webhookId", event, body, "dueAt")
        VALUES (${id}, ${id}, ${webhookId}, 'webhook.test', ${body}, now()) RETURNING *`,
    );
  });
}

/** Tries each message that has failed once more, now. */
export function retryWebhook(actor: Actor, input: Input): Promise<void> {
  return withWebhook(actor, input, (tx, { id: webhookId }) =>
    scheduleDeliveries(
      tx,
      Prisma.sql`UPDATE deliveries SET "dueAt" = now() WHERE "webhookId" = ${webhookId} AND error IS NOT NULL RETURNING *`,
    ),
  );
}
