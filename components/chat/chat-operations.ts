import type { Fork } from "@/components/forks/fork-ways";
import type { ReviewOperations } from "@/components/review/use-review";
import type { Operation } from "@/components/ui/use-operation";
import type { AttachmentInput } from "@/lib/domain/attachment";

export type ChatOperations = ReviewOperations & {
  send: Operation<{
    threadId: string;
    message: string;
    attachments: AttachmentInput[];
    cancelPending?: boolean;
  }>;
  stop: Operation<{ threadId: string }>;
  retry: Operation<{ threadId: string }>;
  /** Absent for a reader who may not fork. */
  fork: Fork | undefined;
};
