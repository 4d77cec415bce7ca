import { db } from "@/lib/infra/database";
import type { Webhook } from "@/lib/infra/generated/client";
import { settings } from "@/lib/infra/settings";
import { queueDeliveries } from "@/lib/server/notifications/queue-deliveries";
import { sendDelivery } from "@/lib/server/notifications/send-delivery";
import { logFailure, repeat } from "./repeat";

const TICK_MS = 1_000;

/** Each webhook has a lane of its own, apart from the jobs, so a slow one holds up no run and no other. */
export async function runDeliveries(signal: AbortSignal): Promise<void> {
  const lanes = new Map<string, Promise<void>>();

  async function drain(webhook: Webhook): Promise<void> {
    for (let more = true; more && !signal.aborted; ) more = await sendDelivery(webhook, signal);
  }

  await repeat("Queueing notifications", TICK_MS, signal, async () => {
    const webhooks = await db().webhook.findMany();
    if (webhooks.length === 0) return;
    const { seq } = await db().auditHead.findUniqueOrThrow({ where: { id: 1 } });
    for (const webhook of webhooks) {
      await queueDeliveries(webhook, seq, settings.get().publicUrl);
      if (lanes.has(webhook.id)) continue;
      const lane = drain(webhook).catch((error) => logFailure("Sending a notification", error));
      lanes.set(
        webhook.id,
        lane.finally(() => lanes.delete(webhook.id)),
      );
    }
  });
  await Promise.all(lanes.values());
}
