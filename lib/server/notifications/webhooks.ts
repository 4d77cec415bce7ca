import { randomBytes } from "node:crypto";
import { z } from "zod";
import {
  ALERT_EVENTS,
  type AlertEvent,
  type DeliveryView,
  WEBHOOK_KINDS,
  type WebhookView,
} from "@/lib/domain/alert";
import { AppError, parseInput } from "@/lib/domain/errors";
import { isId, LIMITS } from "@/lib/domain/limits";
import { type Actor, can, requirePermission } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { db, query, sql, type Transaction, transaction } from "@/lib/infra/database";
import type { Delivery, Webhook } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { DELIVERY_JOB } from "./deliveries";
import { sealTarget, testBody } from "./send-delivery";

export const createWebhookSchema = z.object({
  kind: z.enum(WEBHOOK_KINDS).default("standard"),
  name: z.string().trim().max(100, "Use at most 100 characters").optional(),
  url: z
    .url({ protocol: /^https?$/, error: "Give a URL that starts with https:// or http://", abort: true })
    .max(2_000)
    .refine(
      (url) => !new URL(url).username && !new URL(url).password,
      "Leave out the user name and password",
    ),
  events: z
    .array(z.enum(ALERT_EVENTS))
    .min(1, "Choose at least one event")
    .default([...ALERT_EVENTS]),
});

/** It hears of what happens from now on. The signing secret is given only here. */
export async function createWebhook(
  actor: Actor,
  input: z.input<typeof createWebhookSchema>,
): Promise<{ id: string; secret: string | null }> {
  requirePermission(actor, "manageWebhooks");
  const { kind, url, ...given } = parseInput(createWebhookSchema, input);
  const [id, { host }, events] = [newId(), new URL(url), [...new Set(given.events)]];
  const name = oneLine(given.name || host, 100);
  const secret = kind === "standard" ? `whsec_${randomBytes(32).toString("base64")}` : null;
  const sealed = sealTarget(id, { url, secret, origin: settings.get().origin });
  await transaction(async (tx) => {
    if ((await tx.webhook.count()) >= LIMITS.webhooks) {
      throw new AppError("too_many", `There may be ${LIMITS.webhooks} webhooks. Remove one first.`);
    }
    await tx.webhook.createMany({ data: { id, kind, name, host, events, sealed } });
    await appendAudit(tx, {
      type: "webhook.added",
      actor,
      details: { webhookId: id, kind, name, host, events },
    });
  });
  return { id, secret };
}

const SHOWN = 5;
const FAILING = { error: { not: null } };

function toDeliveryView(row: Delivery): DeliveryView {
  const { id, event, actionId, attempts, error, dueAt } = row;
  const status = row.deliveredAt ? "delivered" : dueAt ? "queued" : "failed";
  const times = { createdAt: row.createdAt.toISOString(), nextAttemptAt: dueAt?.toISOString() ?? null };
  return { id, event, actionId, status, attempts, error, ...times };
}

async function toWebhookView({ id, kind, name, host, events, stopped }: Webhook): Promise<WebhookView> {
  const newest = { orderBy: { position: "desc" }, take: SHOWN } as const;
  const [failing, failed, others] = await Promise.all([
    db().delivery.count({ where: { webhookId: id, ...FAILING } }),
    db().delivery.findMany({ where: { webhookId: id, ...FAILING }, ...newest }),
    db().delivery.findMany({ where: { webhookId: id, error: null }, ...newest }),
  ]);
  const deliveries = [
    ...new Map([...failed, ...others].map((row) => [row.id, toDeliveryView(row)])).values(),
  ];
  return { id, kind, name, host, events: events as AlertEvent[], stopped, failing, deliveries };
}

export async function listWebhooks(actor: Actor): Promise<WebhookView[]> {
  requirePermission(actor, "readWebhooks");
  return Promise.all((await db().webhook.findMany({ orderBy: { createdAt: "asc" } })).map(toWebhookView));
}

/** How many webhooks have a message that is not getting through, for those who can mend them. */
export async function countFailingWebhooks(actor: Actor): Promise<number> {
  return can(actor, "manageWebhooks")
    ? db().webhook.count({ where: { OR: [{ stopped: true }, { deliveries: { some: FAILING } }] } })
    : 0;
}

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

const resume = (tx: Transaction, id: string): Promise<unknown> =>
  tx.webhook.update({ where: { id }, data: { stopped: false } });

export function testWebhook(actor: Actor, input: Input): Promise<void> {
  return withWebhook(actor, input, async (tx, { id: webhookId, kind }) => {
    await resume(tx, webhookId);
    const [id, body] = [newId(), testBody(kind, settings.get().origin)];
    return query(
      sql`
        INSERT INTO deliveries (id, key, "webhookId", event, body, "dueAt")
        VALUES (${id}, ${id}, ${webhookId}, 'webhook.test', ${body}, now()) RETURNING ${DELIVERY_JOB}`,
      tx,
    );
  });
}

/** Tries each message that has failed once more, now. */
export function retryWebhook(actor: Actor, input: Input): Promise<void> {
  return withWebhook(actor, input, async (tx, { id: webhookId }) => {
    await resume(tx, webhookId);
    await query(
      sql`UPDATE deliveries SET "dueAt" = now() WHERE "webhookId" = ${webhookId} AND error IS NOT NULL RETURNING ${DELIVERY_JOB}`,
      tx,
    );
  });
}
