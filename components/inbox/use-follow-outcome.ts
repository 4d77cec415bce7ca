import { useRouter } from "next/navigation";
import { toast } from "sonner";
import { useSignals } from "@/components/live/signals";
import { fetchJson } from "@/components/ui/fetch-json";
import type { ActionStatus, ActionView } from "@/lib/domain/action";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import { oneLine } from "@/lib/domain/text";

const UNDER_WAY: ActionStatus[] = ["approved", "running", "paused"];
/** What needs a person again needs no word here: it comes back to the queue. */
const BAD_NEWS: Partial<Record<ActionStatus, string>> = {
  failed: "A call that you approved failed",
  expired: "A call that you approved expired before it could start",
  cancelled: "A call that you approved was cancelled",
};

/** The ids of the actions that are followed. It outlives the inbox, so that a visit to another page loses none. */
const followed = new Set<string>();

export type FollowOutcome = (action: Pick<ActionView, "id">) => void;

/** For a reviewer who approves and moves on. They hear of the call again only if it goes wrong. */
export function useFollowOutcome(): FollowOutcome {
  const router = useRouter();

  async function check(id: string): Promise<void> {
    const result = await fetchJson<ActionView>(`/actions/${id}`);
    if (!result.ok || UNDER_WAY.includes(result.value.status) || !followed.delete(id)) return;
    const news = BAD_NEWS[result.value.status];
    if (!news) return;
    toast(news, {
      description: spellInvisible(oneLine(result.value.summary, 100)),
      duration: 30_000,
      action: { label: "View", onClick: () => router.push(`/inbox/${id}?view=decided`) },
    });
  }

  useSignals((signal) => {
    for (const id of followed) {
      if (signal.type === "resync" || (signal.type === "action" && signal.actionId === id)) void check(id);
    }
  });

  return ({ id }) => {
    followed.add(id);
    // The tool may have ended before the decision's answer came.
    void check(id);
  };
}
