import { createHmac } from "node:crypto";
import type { AlertEvent } from "@/lib/domain/alert";
import { causesOf } from "@/lib/domain/errors";
import { db } from "@/lib/infra/database";
import { type Delivery, Prisma, type Webhook } from "@/lib/infra/generated/client";
import { settings } from "@/lib/infra/settings";
import { scheduleDeliveries } from "./deliveries";
import { ANNOUNCED, alertBody } from "./webhook-body";
import { openTarget } from "./webhook-target";

const TIMEOUT_SECONDS = 10;
const RETRY_SECONDS = [5, 30, 300, 1_800, 7_200, 18_000, 36_000];

type Failure = { error: string; waitSeconds?: number };

/** As the Standard Webhooks specification has it. */
function signedHeaders(secret: string, { id, body }: Delivery): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const key = Buffer.from(secret.replace(/^whsec_/, ""), "base64");
  const signature = createHmac("sha256", key).update(`${id}.${timestamp}.${body}`).digest("base64");
  return { "webhook-id": id, "webhook-timestamp": timestamp, "webhook-signature": `v1,${signature}` };
}

/** A failure is worded here, since an error's own message may quote the URL and an answer may hold anything. */
async function post(
  webhook: Webhook,
  delivery: Delivery,
  stopping: AbortSignal,
): Promise<Failure | undefined> {
  const target = openTarget(webhook);
  if (!target) return { error: "COUNTERSIGN_SECRET has changed. Remove this webhook and add it again." };
  const request = new AbortController();
  const abort = (): void => request.abort();
  const timer = setTimeout(abort, TIMEOUT_SECONDS * 1000);
  stopping.addEventListener("abort", abort);
  try {
    const { ok, status, headers, body } = await fetch(target.url, {
      method: "POST",
      headers: {
        "content-type": "application/json",
        ...(target.secret && signedHeaders(target.secret, delivery)),
      },
      body: delivery.body,
      redirect: "manual",
      signal: request.signal,
    });
    await body?.cancel();
    if (ok) return;
    const error = `It answered ${status}${status < 400 ? ", and redirects are not followed" : ""}.`;
    return { error, waitSeconds: Math.min(Number(headers.get("retry-after")) || 0, 3_600) };
  } catch (error) {
    if (stopping.aborted) return { error: "The worker stopped while sending it." };
    if (request.signal.aborted) return { error: `It did not answer within ${TIMEOUT_SECONDS} seconds.` };
    const code = causesOf(error).find((cause): cause is Error & { code: string } => "code" in cause)?.code;
    return { error: `It could not be reached${code ? ` (${code})` : ""}.` };
  } finally {
    clearTimeout(timer);
    stopping.removeEventListener("abort", abort);
  }
}

async function bodyOf({ event, actionId, createdAt: at }: Delivery, webhook: Webhook): Promise<string> {
  const action = await db().action.findUniqueOrThrow({ where: { id: actionId ?? "" }, select: ANNOUNCED });
  const origin = settings.get().publicUrl ?? openTarget(webhook)?.origin ?? "";
  return alertBody(webhook.kind, { event: event as AlertEvent, at }, action, origin);
}

/** Makes one attempt, and schedules the next if it fails. Every attempt sends the same body. */
export async function sendDelivery(id: string, stopping: AbortSignal): Promise<void> {
  const due = await db().delivery.findFirst({
    where: { id, dueAt: { not: null } },
    include: { webhook: true },
  });
  if (!due) return;
  const { webhook } = due;
  const data = { body: due.body ?? (await bodyOf(due, webhook)), attempts: due.attempts + 1 };
  await db().delivery.updateMany({ where: { id }, data });
  const failure = await post(webhook, { ...due, ...data }, stopping);
  const pause = RETRY_SECONDS[due.attempts];
  const seconds = failure && pause ? Math.max(pause, failure.waitSeconds ?? 0) : null;
  await scheduleDeliveries(
    db(),
    Prisma.sql`
      UPDATE deliveries SET "dueAt" = now() + make_interval(secs => ${seconds}), error = ${failure?.error ?? null},
        "deliveredAt" = CASE WHEN ${!failure} THEN now() END
      WHERE id = ${id} AND "deliveredAt" IS NULL RETURNING *`,
  );
}
