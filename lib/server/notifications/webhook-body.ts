import { ALERT_TITLES, type AlertEvent, type WebhookKind } from "@/lib/domain/alert";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import { toJsonText } from "@/lib/domain/json";
import { oneLine } from "@/lib/domain/text";
import type { Prisma } from "@/lib/infra/generated/client";

/** Beyond what the summary quotes, arguments stay behind the sign-in. */
export const ANNOUNCED = {
  ...{ id: true, threadId: true, kind: true, agent: true, tool: true, summary: true, expiresAt: true },
  requester: { select: { id: true, name: true } },
} as const satisfies Prisma.ActionSelect;

type Announced = Prisma.ActionGetPayload<{ select: typeof ANNOUNCED }>;

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

/** Slack reads `<...>` as a link or a mention, and only these three characters can be escaped. */
function forSlack(text: string): string {
  return oneLine(spellInvisible(oneLine(text, 500)), 500).replace(/[&<>]/g, (sign) => ENTITIES[sign] ?? "");
}

/** What a model wrote goes in plain-text blocks, where Slack makes no link, mention or emphasis of it. */
function slackBody(title: string, summary: string, context: string, url: string): string {
  const plain = (text: string): object => ({ type: "plain_text", text: forSlack(text) || "-", emoji: false });
  return toJsonText({
    text: forSlack(`${title}: ${summary}`),
    mrkdwn: false,
    unfurl_links: false,
    unfurl_media: false,
    blocks: [
      { type: "section", text: { type: "mrkdwn", text: `*<${url}|${title}>*`, verbatim: true } },
      { type: "section", text: plain(summary) },
      { type: "context", elements: [plain(context)] },
    ],
  });
}

export function alertBody(
  kind: WebhookKind,
  { event, at }: { event: AlertEvent; at: Date },
  action: Announced,
  origin: string,
): string {
  const url = `${origin}/inbox/${action.id}`;
  const { agent, tool, requester } = action;
  if (kind === "slack") {
    return slackBody(ALERT_TITLES[event], action.summary, `${tool} · ${agent} · for ${requester.name}`, url);
  }
  const data = { ...action, summary: oneLine(action.summary, 500), url };
  return toJsonText({ type: event, timestamp: at, data });
}

export function testBody(kind: WebhookKind, origin: string): string {
  const url = `${origin}/inbox`;
  if (kind === "slack") return slackBody("Test message", "This webhook works.", "Countersign", url);
  return toJsonText({ type: "webhook.test", timestamp: new Date(), data: { url } });
}
