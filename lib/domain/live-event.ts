import type { Person } from "./people";
import type { PresenceState } from "./review";

/** Part of a reply that the model is still writing. A new `draftId` replaces the thread's earlier draft. */
export type DraftPiece = {
  draftId: string;
  /** The thread's clock when the reply began. A model step after this is the finished reply. */
  afterSeq: number;
  offset: number;
  text: string;
};

export type Draft = Omit<DraftPiece, "offset">;

/** What the browser is told. Apart from drafts and presence, an event says only what to read again. */
export type LiveEvent =
  | { type: "thread"; threadId: string }
  | { type: "action"; threadId: string | null; actionId: string }
  | ({ type: "draft"; threadId: string } & DraftPiece)
  | { type: "presence"; threadId: string | null; actionId: string; person: Person; state: PresenceState }
  | { type: "health"; workerAlive: boolean }
  /** Events may have been missed. */
  | { type: "resync" };

/** Adds a piece to a draft. A piece that would leave a gap is dropped; one seen before changes nothing. */
export function extendDraft(
  draft: Draft | null,
  { draftId, afterSeq, offset, text }: DraftPiece,
): Draft | null {
  const before = draft?.draftId === draftId ? draft.text : "";
  if (offset > before.length) return draft;
  return { draftId, afterSeq, text: before + text.slice(before.length - offset) };
}
