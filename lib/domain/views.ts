import type { ActionView } from "./action";
import type { AgentView } from "./agent";
import type { Draft } from "./live-event";
import type { Page } from "./page";
import type { Actor } from "./people";
import type { ActionContext } from "./review";
import type { StepView } from "./step";
import type { ThreadView } from "./thread";
import type { Branch, Versions } from "./timeline";
import type { UsageTotal } from "./usage";

// What each live page shows. The server renders it first, and the browser reads the same again.

export type ShellView = { actor: Actor; recent: ThreadView[]; workerAlive: boolean; failingWebhooks: number };

export type Facet = { agent: string; tool: string };

export type CardView = { action: ActionView; context: ActionContext };

type ThreadPage = { thread: ThreadView; usage: UsageTotal; steps: Page<StepView> };

export type TimelineView = ThreadPage & { family: Branch[] };

export type ChatView = ThreadPage & {
  draft: Draft | null;
  waiting: ActionView[];
  /** Of the waiting actions that the reader may decide, by id. */
  contexts: Record<string, ActionContext>;
  /** Null if it has left the config. */
  agent: Pick<AgentView, "demo" | "foldersOutside"> | null;
  versions: Versions[];
};
