import { fromJsonText, toJsonText } from "@/lib/domain/json";
import { seal, unseal } from "@/lib/infra/seal";

/** Where a webhook's messages go. Slack's have no secret but the URL. */
export type Target = {
  url: string;
  secret: string | null;
  /** Where the app was when the webhook was added, for the links of a worker that has no public URL set. */
  origin: string;
};

export function sealTarget(id: string, target: Target): string {
  return seal(toJsonText(target), `webhook ${id}`);
}

export function openTarget({ id, sealed }: { id: string; sealed: string }): Target | undefined {
  const text = unseal(sealed, `webhook ${id}`);
  return text === undefined ? undefined : fromJsonText<Target>(text);
}
