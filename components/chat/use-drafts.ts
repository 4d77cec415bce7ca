import { useState } from "react";
import { emitSignal, useSignals } from "@/components/live/connect";
import { type Draft, type DraftPiece, extendDraft } from "@/lib/domain/live-event";

/** Pieces that follow on from each other are kept as one. */
function append(pieces: DraftPiece[], piece: DraftPiece): DraftPiece[] {
  const last = pieces.at(-1);
  if (last?.draftId !== piece.draftId || last.offset + last.text.length !== piece.offset)
    return [...pieces, piece];
  return pieces.with(-1, { ...last, text: last.text + piece.text });
}

/**
 * The replies that the page has no step for yet, oldest first: what the server had when it rendered the page,
 * and the pieces heard since. There are several when the next reply starts before the page has caught up.
 */
export function useDrafts(threadId: string, rendered: Draft | null, lastSeq: number): Draft[] {
  const [pieces, setPieces] = useState<DraftPiece[]>([]);
  const isAhead = ({ afterSeq }: { afterSeq: number }): boolean => afterSeq >= lastSeq;
  const bySeq = new Map(rendered ? [[rendered.afterSeq, rendered]] : []);
  for (const piece of pieces) {
    const draft = extendDraft(bySeq.get(piece.afterSeq) ?? null, piece);
    if (draft) bySeq.set(piece.afterSeq, draft);
  }

  useSignals((signal) => {
    if (signal.type !== "draft" || signal.threadId !== threadId) return;
    setPieces((known) => append(known.filter(isAhead), signal));
    const draft = bySeq.get(signal.afterSeq);
    // The server has the pieces that this has missed.
    if (signal.offset > (draft?.draftId === signal.draftId ? draft.text.length : 0))
      emitSignal({ type: "thread", threadId });
  });

  return [...bySeq.values()].filter(isAhead).sort((a, b) => a.afterSeq - b.afterSeq);
}
