import { useState } from "react";
import { useRefresh } from "@/components/live/live-provider";
import { useSignals } from "@/components/live/signals";
import { type Draft, type DraftPiece, extendDraft } from "@/lib/domain/live-event";

const CATCH_UP_MS = 300;

/** Pieces that follow on from each other are kept as one. */
function append(pieces: DraftPiece[], piece: DraftPiece): DraftPiece[] {
  const last = pieces.at(-1);
  if (last?.draftId !== piece.draftId) return [piece];
  if (last.offset + last.text.length !== piece.offset) return [...pieces, piece];
  return pieces.with(-1, { ...last, text: last.text + piece.text });
}

/** The reply being written: what the server had when it rendered the page, and the pieces heard since. */
export function useDraft(threadId: string, rendered: Draft | null): Draft | null {
  const [pieces, setPieces] = useState<DraftPiece[]>([]);
  const refresh = useRefresh();
  const heard = pieces.reduce(extendDraft, rendered);
  const draft = rendered && heard && rendered.afterSeq > heard.afterSeq ? rendered : heard;

  useSignals((signal) => {
    if (signal.type !== "draft" || signal.threadId !== threadId) return;
    setPieces((known) => append(known, signal));
    const have = draft?.draftId === signal.draftId ? draft.text.length : 0;
    if (signal.offset > have) refresh(CATCH_UP_MS);
  });

  return draft;
}
