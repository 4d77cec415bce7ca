import type { LiveEvent } from "@/lib/domain/live-event";
import { type Actor, canReadThread } from "@/lib/domain/people";
import { notices } from "@/lib/infra/events";

/** Passes on what the actor may hear, until the returned function is called. Drafts go to the owner alone. */
export function watchEvents(actor: Actor, send: (event: LiveEvent) => void): () => void {
  return notices.get().subscribe((notice) => {
    if (notice.type === "reconnected") send({ type: "resync" });
    if (notice.type !== "live") return;
    const { event, audience } = notice;
    if (event.type === "draft" ? audience.ownerId === actor.id : canReadThread(actor, audience)) send(event);
  });
}
