import type { ActionStatus, Terms } from "@/lib/domain/action";
import type { Frontier } from "@/lib/domain/frontier";
import type { Json, JsonObject } from "@/lib/domain/json";
import type { DraftPiece } from "@/lib/domain/live-event";
import type { Actor } from "@/lib/domain/people";
import type { FileSnapshot } from "@/lib/domain/review";
import type { ModelBody, ToolBody, ToolResult } from "@/lib/domain/step";

export type Attachment = { name: string; content: Uint8Array };

export type NewMessage = { stepId: string; text: string; attachments: Attachment[] };

/** All that a run starts from. */
export type RunRequest = {
  threadId: string;
  familyId: string;
  requester: Actor;
  frontier: Frontier;
  clock: number;
  midTurn: boolean;
  /** Messages that the graph has not had yet. */
  messages: NewMessage[];
  /** Answers to the questions that the graph is asking, by interrupt id. */
  answers: Record<string, Json>;
  store: RunStore;
  /** Ends the run at once. */
  abort: AbortController;
  /** Ends the run once its running tools have finished. */
  drain: AbortSignal;
};

export type RunEnd =
  | { type: "finished" }
  /** `on` holds the keys of the actions that the graph waits for. */
  | { type: "waiting"; on: string[] }
  | { type: "failed"; error: string }
  /** There is more to do, which any worker may take up. */
  | { type: "yielded" };

/** Why a run is aborted when nothing is wrong with it: it was stopped, replaced or told to shut down. */
export class RunHalted extends Error {
  override readonly name = "RunHalted";
}

/** Every method fails once the run has lost its thread. */
export type RunStore = GateStore & {
  record(change: HistoryChange): Promise<void>;
  /** Null if this run may use no one's memory. */
  memory: MemoryRows | null;
  sendDraft(piece: DraftPiece): Promise<void>;
  /** The calls that the subagent of this step finished. */
  finishedCalls(stepId: string): Promise<(ToolBody & { result: ToolResult })[]>;
};

type MemoryRow = { namespace: string[]; key: string; value: Json; createdAt: Date; updatedAt: Date };

export type MemoryRows = {
  /** The row with this key, or with no key all rows in and under the namespace. */
  read(namespace: string[], key?: string): Promise<MemoryRow[]>;
  /** Null deletes. */
  write(namespace: string[], key: string, value: Json): Promise<void>;
};

export type GateStore = {
  findAction(key: string): Promise<GateAction | null>;
  propose(proposal: Proposal): Promise<GateAction>;
  /** Marks an approved or paused action as running. */
  start(action: GateAction): Promise<void>;
  settle(action: GateAction, settlement: Settlement): Promise<void>;
  /** Returns only while no other worker can have the thread for some seconds more. */
  confirmLease(): Promise<void>;
};

export type GateAction = {
  id: string;
  status: ActionStatus;
  tool: string;
  summary: string;
  /** Of the current revision. */
  args: JsonObject;
  edited: boolean;
  everStarted: boolean;
  schemaHash: string | null;
  repeatable: boolean;
  /** The tool's result, the interrupts that paused it, or a reviewer's reason or response. */
  stored: Json;
  outcome: string | null;
};

/** Where a call stands in its thread. */
export type CallSite = {
  tool: string;
  subagentPath: string[];
  stepId: string | null;
  batchId: string | null;
};

export type Proposal = CallSite & {
  key: string;
  summary: string;
  args: JsonObject;
  schema: JsonObject | null;
  schemaHash: string | null;
  terms: Terms;
  expiresInMs: number | null;
  files: FileSnapshot | null;
  repeatable: boolean;
};

export type Question = CallSite & Pick<Proposal, "key" | "summary" | "args" | "schema">;

export type Settlement = {
  status: "succeeded" | "failed" | "unknown" | "paused" | "cancelled";
  stored?: Json;
  outcome?: string;
};

export type Statement = { sql: string; values: unknown[] };

type NewStep = {
  id: string;
  seq: number;
  namespace: string;
  parentId: string | null;
  startedAt: Date | null;
};

export type StepChange =
  | ({ type: "open" } & NewStep & ({ kind: "model"; body: ModelBody } | { kind: "tool"; body: ToolBody }))
  /** Middleware rewrote a reply. */
  | { type: "revise"; id: string; body: ModelBody }
  | { type: "close"; id: string; closedSeq: number; pin: Frontier; result?: ToolResult; startedAt?: Date }
  /** A new turn begins, so no call that is still open will get a result. */
  | { type: "closeRest"; closedSeq: number; pin: Frontier };

/** Committed whole or not at all, so steps, questions and checkpoints never disagree. */
export type HistoryChange = {
  statements: Statement[];
  steps: StepChange[];
  questions: Question[];
  frontier: Frontier;
  clock: number;
};
