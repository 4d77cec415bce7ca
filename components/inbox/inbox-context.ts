import { createContext, use } from "react";
import type { FollowOutcome } from "./use-follow-outcome";
import type { QueueCursor } from "./use-queue";

type InboxState = QueueCursor & { search: string; followOutcome: FollowOutcome };

export const InboxContext = createContext<InboxState | null>(null);

export function useInbox(): InboxState {
  const inbox = use(InboxContext);
  if (!inbox) throw new Error("This must be inside the Inbox.");
  return inbox;
}
