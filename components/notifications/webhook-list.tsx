"use client";

import { Webhook } from "lucide-react";
import Link from "next/link";
import { type FormEvent, type ReactNode, useEffect, useState } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { rereadAll, useLive } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { ConfirmButton } from "@/components/ui/confirm-button";
import { Field, Input, Select } from "@/components/ui/controls";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { EmptyState, Panel } from "@/components/ui/page-frame";
import { ShownOnce } from "@/components/ui/shown-once";
import { Time } from "@/components/ui/time";
import { useChange } from "@/components/ui/use-change";
import type { Operation } from "@/components/ui/use-operation";
import {
  ALERT_EVENTS,
  ALERT_TITLES,
  type AlertEvent,
  type DeliveryView,
  type WebhookKind,
  type WebhookView,
} from "@/lib/domain/alert";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import { plural } from "@/lib/domain/text";

type NewWebhook = { kind: WebhookKind; name: string; url: string; events: AlertEvent[] };

export function WebhookForm({ add }: { add: Operation<NewWebhook, { secret: string | null }> }): ReactNode {
  const { run, disabled, error, errorAt } = useChange(add);
  const [secret, setSecret] = useState<string | null>(null);

  async function submit(event: FormEvent<HTMLFormElement>): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget;
    const values = new FormData(form);
    const result = await run({
      ...Object.fromEntries(values),
      events: values.getAll("events"),
    } as NewWebhook);
    if (!result?.ok) return;
    setSecret(result.value.secret);
    form.reset();
  }

  return (
    <Panel
      title="Add a webhook"
      about="It is sent each action's summary and a link to its card. A summary may quote arguments."
    >
      <form method="post" className="space-y-3" onSubmit={submit}>
        <div className="grid gap-3 sm:grid-cols-2">
          <Field label="Kind">
            {(control) => (
              <Select {...control} name="kind" className="w-full">
                <option value="standard">Signed JSON (Standard Webhooks)</option>
                <option value="slack">Slack incoming webhook</option>
              </Select>
            )}
          </Field>
          <Field label="Name (optional)">
            {(control) => <Input {...control} name="name" maxLength={100} autoComplete="off" />}
          </Field>
        </div>
        <Field
          label="URL"
          hint="It is stored encrypted, and only its host is shown again."
          error={errorAt("url")}
        >
          {(control) => <Input {...control} name="url" type="url" required autoComplete="off" />}
        </Field>
        <fieldset className="flex flex-wrap gap-x-4 gap-y-1">
          <legend className="mb-1 font-medium">Events</legend>
          {ALERT_EVENTS.map((event) => (
            <label key={event} className="flex min-h-6 items-center gap-1.5">
              <input type="checkbox" name="events" value={event} defaultChecked className="accent-accent" />
              {ALERT_TITLES[event]}
            </label>
          ))}
        </fieldset>
        <Button type="submit" variant="primary" disabled={disabled}>
          Add webhook
        </Button>
      </form>
      {!errorAt("url") && <ErrorNotice error={error?.fields?.[0] ?? error} />}
      {secret && (
        <ShownOnce
          label="Signing secret"
          hint="Give it to the receiver now. It is not shown again."
          value={secret}
        />
      )}
    </Panel>
  );
}

type Operations = Record<"sendTest" | "retryNow" | "removeHook", Operation<{ webhookId: string }>>;

function Delivery({
  event,
  actionId,
  status,
  attempts,
  error,
  createdAt,
  nextAttemptAt,
}: DeliveryView): ReactNode {
  const title = ALERT_TITLES[event as AlertEvent] ?? "Test message";
  return (
    <li className="flex flex-wrap items-center gap-x-2 py-2 last:pb-0">
      {status === "delivered" && <Badge tone="good">Delivered</Badge>}
      {status === "failed" && <Badge tone="bad">Failed</Badge>}
      {status === "queued" && (
        <Badge tone={error ? "warn" : "neutral"}>{error ? "Will retry" : "Queued"}</Badge>
      )}
      {actionId ? (
        <Link href={`/inbox/${actionId}`} prefetch={false} className="link">
          {title}
        </Link>
      ) : (
        title
      )}
      <span className="ml-auto text-muted">
        <Time at={createdAt} />
      </span>
      {error && (
        <p className="w-full pt-1 text-muted">
          {error} Tried {plural(attempts, "time")}
          {nextAttemptAt && (
            <>
              , next <Time at={nextAttemptAt} />
            </>
          )}
          .
        </p>
      )}
    </li>
  );
}

function Controls({
  webhook,
  sendTest,
  retryNow,
  removeHook,
}: Operations & { webhook: WebhookView }): ReactNode {
  const [test, retry] = [useChange(sendTest), useChange(retryNow)];
  const input = { webhookId: webhook.id };
  return (
    <>
      {webhook.failing > 0 && (
        <Button size="small" disabled={retry.disabled} onClick={() => retry.run(input)}>
          Retry now
        </Button>
      )}
      <Button size="small" disabled={test.disabled} onClick={() => test.run(input)}>
        Send a test
      </Button>
      <ConfirmButton
        verb="Remove"
        subject={spellInvisible(webhook.name)}
        consequence="Messages that it has not yet received are dropped."
        operation={removeHook}
        input={input}
      />
      <div className="w-full empty:hidden">
        <ErrorNotice error={test.error ?? retry.error} />
      </div>
    </>
  );
}

function WebhookCard({ webhook, operations }: { webhook: WebhookView; operations?: Operations }): ReactNode {
  const { name, kind, host, events, stopped, failing, deliveries } = webhook;
  return (
    <article aria-label={name} className="space-y-3 rounded-lg border p-4">
      <div className="flex flex-wrap items-start gap-2">
        <div className="min-w-48 flex-1 wrap-anywhere">
          <h2 className="font-medium text-base">
            <VisibleText text={name} />
          </h2>
          <p className="text-muted">
            {kind === "slack" ? "Slack" : "Signed JSON"} to {host}
          </p>
          <p className="text-muted">{events.map((event) => ALERT_TITLES[event]).join(" · ")}</p>
        </div>
        {operations && <Controls webhook={webhook} {...operations} />}
      </div>
      {stopped && (
        <Notice tone="bad">
          This webhook says that it is gone, so it is sent nothing more. Remove it and add a new one, or send
          a test to start it again.
        </Notice>
      )}
      {failing > 0 && (
        <Notice tone="bad">
          {plural(failing, "message")} did not get through. No run is held up by this.
        </Notice>
      )}
      <ul aria-label="Recent messages" className="divide-y border-t empty:hidden">
        {deliveries.map((delivery) => (
          <Delivery key={delivery.id} {...delivery} />
        ))}
      </ul>
    </article>
  );
}

export function WebhookList({
  first,
  operations,
}: {
  first: WebhookView[];
  operations?: Operations;
}): ReactNode {
  const { items } = useLive(queries.webhooks(), { items: first, next: null });
  const anyFails = items.some(({ stopped, failing }) => stopped || failing > 0);
  // The sidebar says so too.
  useEffect(rereadAll, [anyFails]);
  if (items.length > 0)
    return items.map((webhook) => <WebhookCard key={webhook.id} webhook={webhook} operations={operations} />);
  return (
    <EmptyState icon={Webhook} title="No webhooks">
      A webhook tells Slack or a service of yours when an action needs a person.
    </EmptyState>
  );
}
