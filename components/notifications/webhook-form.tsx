"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { Field, Input, Select } from "@/components/ui/controls";
import { ErrorNotice } from "@/components/ui/notice";
import { Panel } from "@/components/ui/panel";
import { ShownOnce } from "@/components/ui/shown-once";
import { useChange } from "@/components/ui/use-change";
import type { Operation } from "@/components/ui/use-operation";
import { ALERT_EVENTS, ALERT_TITLES, type AlertEvent, type WebhookKind } from "@/lib/domain/alert";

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
