import { createHmac } from "node:crypto";
import { causesOf } from "@/lib/domain/errors";
import { db } from "@/lib/infra/database";
import type { Delivery, Webhook } from "@/lib/infra/generated/client";
import { openTarget } from "./webhook-target";

const TIMEOUT_SECONDS = 10;
/** If the worker dies in mid-request, another sends the message again after this. */
const CLAIM_SECONDS = 30;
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

/** Sends the webhook's oldest due message, and says whether there was one. */
export async function sendDelivery(webhook: Webhook, stopping: AbortSignal): Promise<boolean> {
  const [delivery] = await db().$queryRaw<Delivery[]>`
    UPDATE deliveries SET attempts = attempts + 1, "dueAt" = now() + make_interval(secs => ${CLAIM_SECONDS})
    WHERE id = (
      SELECT id FROM deliveries WHERE "webhookId" = ${webhook.id} AND "dueAt" <= now()
      ORDER BY "dueAt", position LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING *`;
  if (!delivery) return false;
  const failure = await post(webhook, delivery, stopping);
  const pause = RETRY_SECONDS[delivery.attempts - 1];
  const dueAt =
    failure && pause ? new Date(Date.now() + 1000 * Math.max(pause, failure.waitSeconds ?? 0)) : null;
  await db().delivery.updateMany({
    where: { id: delivery.id, deliveredAt: null },
    data: { dueAt, error: failure?.error ?? null, deliveredAt: failure ? null : new Date() },
  });
  return true;
}
