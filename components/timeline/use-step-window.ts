import { useState } from "react";
import { readNow } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { useOperation } from "@/components/ui/use-operation";
import type { ErrorBody } from "@/lib/domain/errors";
import type { Page } from "@/lib/domain/page";
import type { StepView } from "@/lib/domain/step";
import { mergeSteps } from "@/lib/domain/turns";

type Loaded = { steps: StepView[]; hasEarlier: boolean; hasLater: boolean };

export type StepWindow = Loaded & {
  load(side: "earlier" | "later"): Promise<void>;
  busy: boolean;
  error: ErrorBody | null;
};

const whole = (page: Page<StepView>): Loaded => ({
  steps: page.items,
  hasEarlier: page.next !== null,
  hasLater: false,
});

/** The window takes in the newest page if the two touch. Otherwise it stays where the person is reading. */
function withLatest(loaded: Loaded, latest: Page<StepView>): Loaded {
  const touches = latest.next === null || (loaded.steps.at(-1)?.seq ?? 0) >= (latest.items[0]?.seq ?? 0);
  if (!touches) return { ...loaded, hasLater: true };
  return {
    steps: mergeSteps(loaded.steps, latest.items),
    hasEarlier: loaded.hasEarlier && latest.next !== null,
    hasLater: false,
  };
}

/** An unbroken run of a thread's steps, which grows at either end. `latest` is new with each change to the thread. */
export function useStepWindow(
  threadId: string,
  latest: Page<StepView>,
  around: Page<StepView> | null,
): StepWindow {
  const [state, setState] = useState(() => ({ latest, loaded: withLatest(whole(around ?? latest), latest) }));
  if (state.latest !== latest) setState({ latest, loaded: withLatest(state.loaded, latest) });
  const { run, busy, error } = useOperation(readNow<Page<StepView>>);

  async function load(side: "earlier" | "later"): Promise<void> {
    const { steps } = state.loaded;
    const result = await run(queries.steps(threadId, side, steps.at(side === "earlier" ? 0 : -1)?.seq));
    if (!result?.ok) return;
    const { items, next } = result.value;
    setState(({ latest, loaded }) => {
      const hasEarlier = side === "earlier" ? next !== null : loaded.hasEarlier;
      return {
        latest,
        loaded: withLatest({ ...loaded, hasEarlier, steps: mergeSteps(loaded.steps, items) }, latest),
      };
    });
  }

  return { ...state.loaded, load, busy, error };
}
