import type { Operation } from "@/components/ui/use-operation";
import type { ActionView, DecisionInput, Resolution } from "@/lib/domain/action";

export type ReviewOperations = {
  decide: Operation<{ actionId: string; decision: DecisionInput }, ActionView>;
  resolve: Operation<{ actionId: string; outcome: Resolution; attempt: number; revision: number }>;
};
