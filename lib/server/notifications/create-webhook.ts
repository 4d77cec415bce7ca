import { randomBytes } from "node:crypto";
import { z } from "zod";
import { ALERT_EVENTS, WEBHOOK_KINDS } from "@/lib/domain/alert";
import { AppError, parseInput } from "@/lib/domain/errors";
import { LIMITS } from "@/lib/domain/limits";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { transaction } from "@/lib/infra/database";
import { newId } from "@/lib/infra/hash";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { sealTarget } from "./webhook-target";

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
