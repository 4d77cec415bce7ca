export const ALERT_EVENTS = ["action.pending", "action.expiring", "action.unknown"] as const;
export type AlertEvent = (typeof ALERT_EVENTS)[number];

export const ALERT_TITLES: Record<AlertEvent, string> = {
  "action.pending": "Waiting for a decision",
  "action.expiring": "About to expire",
  "action.unknown": "Outcome unknown",
};

/** Something that one person may want to be told. `key` is the same for as long as the occasion is. */
export type Alert = { key: string; event: AlertEvent; actionId: string; summary: string; createdAt: string };

export const LONGEST_WARNING_MS = 60 * 60 * 1000;

/** People are warned for the last quarter of an action's time, or its last hour if that is shorter. */
export function warningTime(createdAt: Date, expiresAt: Date): Date {
  const lasts = expiresAt.getTime() - createdAt.getTime();
  return new Date(expiresAt.getTime() - Math.min(LONGEST_WARNING_MS, lasts / 4));
}

export function isExpiring({ createdAt, expiresAt }: { createdAt: Date; expiresAt: Date | null }): boolean {
  const now = new Date();
  return expiresAt !== null && warningTime(createdAt, expiresAt) <= now && now < expiresAt;
}

export const WEBHOOK_KINDS = ["standard", "slack"] as const;
export type WebhookKind = (typeof WEBHOOK_KINDS)[number];

export type DeliveryView = {
  id: string;
  event: string;
  actionId: string | null;
  status: "queued" | "delivered" | "failed";
  attempts: number;
  error: string | null;
  createdAt: string;
  nextAttemptAt: string | null;
};

export type WebhookView = {
  id: string;
  kind: WebhookKind;
  name: string;
  /** The rest of the URL may be a secret. */
  host: string;
  events: AlertEvent[];
  /** It has answered that it is gone, and is sent nothing until it is tested or retried. */
  stopped: boolean;
  /** How many messages have had a failed attempt and are still undelivered. */
  failing: number;
  /** The newest of those, then the newest others. */
  deliveries: DeliveryView[];
};
