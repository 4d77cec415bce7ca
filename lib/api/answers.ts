import { z } from "zod";
import { ACTION_STATUSES, type ActionView, DECISION_TYPES, RESOLUTIONS } from "@/lib/domain/action";
import type { AgentView } from "@/lib/domain/agent";
import { ALERT_EVENTS, type Alert, WEBHOOK_KINDS, type WebhookView } from "@/lib/domain/alert";
import { AUDIT_TYPES, type AuditEntryView, type AuditVerdict, type Receipt } from "@/lib/domain/audit";
import { ERROR_STATUS } from "@/lib/domain/errors";
import type { Insights } from "@/lib/domain/insights";
import type { Json, JsonObject } from "@/lib/domain/json";
import type { MemoryView } from "@/lib/domain/memory";
import type { Page } from "@/lib/domain/page";
import {
  type InviteView,
  type OneTimeLink,
  type PersonView,
  ROLES,
  type TokenView,
} from "@/lib/domain/people";
import type { FileSnapshot, Forecast } from "@/lib/domain/review";
import { MARK_KINDS, VIEWS } from "@/lib/domain/risk/mark";
import type { ThreadView } from "@/lib/domain/thread";
import type { UsageTotal } from "@/lib/domain/usage";

/** `args` is what an approval would approve while the action is pending, and the model's proposal afterwards. */
export type ApiAction = ActionView & { args: JsonObject };

/** The schemas that the document names, as generated clients will. */
export const NAMED = new Map<string, z.ZodType>();

/** The compiler refuses a schema that lacks a field of `View`. */
function named<View>(name: string, schema: z.ZodType<View>): z.ZodType<View> {
  NAMED.set(name, schema);
  return schema;
}

/** Every set of values may grow, so the known ones are examples and a generated client accepts others. */
function oneOf<Value extends string>(values: readonly Value[]): z.ZodType<Value> {
  return z.string().meta({ examples: [...values] }) as unknown as z.ZodType<Value>;
}

const [text, count, flag] = [z.string(), z.number().int(), z.boolean()];
const time = z.string().meta({ format: "date-time" });
const amount = z.number().nullable();
const anyJson = z.unknown() as z.ZodType<Json>;
const jsonObject = z.record(text, anyJson);
const person = z.object({ id: text, name: text });
const rewrite = z.object({ stepId: text, tool: text.nullable().describe("Null for a reply"), by: person });
const marks = z
  .array(z.object({ kind: oneOf(MARK_KINDS), label: text }))
  .describe("What a person should see before they approve, the gravest first");
const decisionType = oneOf([...DECISION_TYPES, ...RESOLUTIONS]);

/** An operation that gives nothing is answered with an empty object. */
export const nothing = z.object({}) as unknown as z.ZodType<void>;
export const created = z.object({ id: text });
/** What one of our own pages reads. */
export const pageData = z.record(text, z.unknown());
export const pageOf = <Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> =>
  z.object({ items: z.array(item), next: text.nullable() });

export const failure = named(
  "Error",
  z.object({
    error: z.object({
      code: oneOf(Object.keys(ERROR_STATUS)),
      message: text,
      fields: z.array(z.object({ path: z.array(z.union([text, count])), message: text })).optional(),
    }),
  }),
);

export const agent = named<AgentView>(
  "Agent",
  z.object({
    name: text,
    description: text,
    suggestions: z.array(text),
    model: text,
    demo: flag,
    foldersOutside: z.array(text).nullable().describe("Where its files are not part of a thread"),
  }),
);

export const thread = named<ThreadView>(
  "Thread",
  z.object({
    id: text,
    agent: text,
    title: text,
    status: oneOf(["running", "waiting", "idle", "failed"]),
    owner: person,
    error: text.nullable(),
    stopped: flag,
    parentId: text.nullable(),
    forkStepId: text.nullable(),
    createdAt: time,
    activeAt: time,
    capped: flag,
    canSteer: flag,
  }),
);

// biome-ignore format: a table
export const action = named<ApiAction>(
  "Action",
  z.object({
    id: text, threadId: text.nullable(), threadDeleted: flag,
    stepId: text.nullable(), batchId: text.nullable(),
    kind: oneOf(["approval", "question"]),
    status: oneOf(ACTION_STATUSES),
    agent: text, subagentPath: z.array(text), tool: text, summary: text, requester: person,
    askedBy: text.nullable().describe("The tool, or `middleware`, that asked for this with `interrupt()`"),
    summaryOutdated: flag.describe("Whether an edit of format 1 left the proposal's summary in place"),
    marks,
    show: z.record(text, oneOf(VIEWS)).describe("The views that its rules and its tool's schema ask for"),
    plain: flag.describe("True if nothing in the arguments has a view of its own"),
    mcp: z
      .object({ server: text, description: text, hints: z.record(text, flag) })
      .nullable()
      .describe("What an MCP server claims of the tool"),
    rewrites: z.array(rewrite).describe("What people rewrote in the conversation that led to it"),
    args: jsonObject.describe("While it is pending, what an approval approves. Afterwards, the proposal"),
    proposedArgs: jsonObject,
    currentArgs: jsonObject,
    inputArgs: jsonObject
      .nullable()
      .describe("What the tool's schema makes `currentArgs` from, if that differs"),
    executedArgs: jsonObject.nullable(),
    revision: count,
    revisions: z.array(
      z.object({ revision: count, summary: text, args: jsonObject, approvalsNeeded: count, at: time }),
    ),
    edited: flag,
    attempt: count.describe("The number of the latest attempt, or zero"),
    attempts: z.array(
      z.object({
        attempt: count, revision: count, status: oneOf(ACTION_STATUSES), outcome: text.nullable(),
        late: flag.describe("Whether its result came after it had been given up"),
        startedAt: time, endedAt: time.nullable(),
      }),
    ),
    schema: jsonObject.nullable().describe("The JSON Schema of the arguments, or of a question's answer"),
    allowedDecisions: z.array(oneOf(DECISION_TYPES)),
    approvalsNeeded: count,
    approvals: count.describe("How many people have approved the next attempt, while it waits for more"),
    rejectReasons: z.array(text),
    decisions: z.array(
      z.object({
        type: decisionType,
        by: person,
        revision: count,
        attempt: count.describe("How many attempts there had been"),
        counts: flag.describe("Whether it is its author's approval"),
        args: jsonObject.nullable(),
        value: anyJson,
        at: time,
      }),
    ),
    outcome: text.nullable(),
    offered: z.array(decisionType).describe("What the caller may do now"),
    restriction: text.nullable(),
    createdAt: time, expiresAt: time.nullable(), decidedAt: time.nullable(),
    startedAt: time.nullable(), finishedAt: time.nullable(),
  }),
);

// biome-ignore format: a table
export const forecast = named<Forecast>(
  "Forecast",
  z.object({
    args: jsonObject.describe("The values that the tool would get"),
    inputArgs: jsonObject.describe("What to send as the edit's `args` to get exactly those"),
    transformed: flag, changed: flag, summary: text, marks, approvalsNeeded: count,
    reviewers: z
      .array(z.array(text))
      .describe("Lists of roles and email addresses. A person must be on every list"),
    restriction: text.nullable().describe("Why it would not count as the caller's approval"),
  }),
);

// biome-ignore format: a table
export const step = named(
  "Step",
  z.object({
    id: text, seq: count, threadId: text, kind: oneOf(["user", "model", "tool"]), text,
    parentId: text.nullable().describe("Inside a subagent, the call that started it"),
    createdAt: time, startedAt: time.nullable(), finishedAt: time.nullable(),
    author: person.optional(), tool: text.optional(), args: jsonObject.optional(),
    attachments: z.array(z.object({ name: text, bytes: count, note: text.optional() })).optional(),
    setAside: z.array(text).optional().describe("What the model was not given from this reply on, and why"),
    editedBy: person.optional().describe("Who rewrote this reply in a fork"),
    result: z.object({ text, isError: flag, editedBy: person.optional() }).nullish(),
  }),
);

// biome-ignore format: a table
export const usage = named<UsageTotal>(
  "Usage",
  z.object({
    input: count, output: count, cacheRead: count, cacheWrite: count, calls: count, unpricedCalls: count,
    latencyMs: z.number(),
    cost: z.object({ input: z.number(), output: z.number(), saved: z.number() }).nullable(),
  }),
);

export const memory = named<MemoryView>(
  "Memory",
  z.object({ id: text, namespace: z.array(text), key: text, text, updatedAt: time }),
);

// biome-ignore format: a table
export const entry = named<AuditEntryView>(
  "AuditEntry",
  z.object({
    seq: count, hash: text, at: time, type: oneOf(AUDIT_TYPES),
    actor: person.extend({ email: text }).nullable(),
    threadId: text.nullable(), actionId: text.nullable(), details: jsonObject,
  }),
);

export const verdict = named<AuditVerdict>(
  "Verdict",
  z.object({
    ok: flag,
    count,
    head: text,
    problem: z.object({ seq: count, message: text }).optional(),
    later: count.optional().describe("How many entries the trail has after the export's last"),
  }),
);

// biome-ignore format: a table
export const receipt = named<Receipt>(
  "Receipt",
  z.object({
    actionId: text, threadId: text.nullable(), threadDeleted: flag, requester: person.nullable(),
    entries: z.array(entry),
    rewrites: z.array(rewrite),
    files: (pageData as unknown as z.ZodType<FileSnapshot>)
      .nullable()
      .describe("What the card's diff was made from"),
    altered: z.array(count).describe("The entries that no longer match their hashes"),
  }),
);

export const me = person.extend({ email: text, role: oneOf(ROLES) });
export const account = named<PersonView>("Person", me.extend({ active: flag, createdAt: time }));
export const link = named<OneTimeLink>("Link", z.object({ url: text, expiresAt: time }));

export const invite = named<InviteView>(
  "Invite",
  z.object({ id: text, role: oneOf(ROLES), email: text.nullable(), expiresAt: time }),
);

// biome-ignore format: a table
export const token = named<TokenView>(
  "Token",
  z.object({
    id: text, name: text, hint: text, owner: person,
    createdAt: time, lastUsedAt: time.nullable(), expiresAt: time.nullable(),
  }),
);

export const alert = named<Alert>(
  "Alert",
  z.object({ key: text, event: oneOf(ALERT_EVENTS), actionId: text, summary: text, createdAt: time }),
);

export const newWebhook = created.extend({ secret: text.nullable() });

// biome-ignore format: a table
export const webhook = named<WebhookView>(
  "Webhook",
  z.object({
    id: text, kind: oneOf(WEBHOOK_KINDS), name: text, host: text, events: z.array(oneOf(ALERT_EVENTS)),
    stopped: flag, failing: count,
    deliveries: z.array(
      z.object({
        id: text, event: text, actionId: text.nullable(), status: oneOf(["queued", "delivered", "failed"]),
        attempts: count, error: text.nullable(), createdAt: time, nextAttemptAt: time.nullable(),
      }),
    ),
  }),
);

// biome-ignore format: a table
export const insights = named<Insights>(
  "Insights",
  z.object({
    days: count,
    backlog: z.object({ count, oldestMs: amount, ages: z.array(z.object({ label: text, count })) }),
    decisions: z.object({ count, medianMs: amount, p90Ms: amount }),
    daily: z.array(z.object({ day: text, decided: count, medianMs: amount, waiting: count })),
    tools: z.array(
      z.object({
        agent: text, tool: text, approved: count, edited: count, rejected: count, answered: count,
        expired: count, letThrough: count, medianMs: amount,
      }),
    ),
    agents: z.array(
      z.object({
        agent: text,
        calls: count,
        inputTokens: count,
        outputTokens: count,
        cost: amount,
        unpricedCalls: count,
      }),
    ),
    findings: z.array(
      z.object({
        kind: oneOf(["always_approved", "often_corrected"]),
        agent: text,
        tool: text,
        decided: count,
        corrected: count,
      }),
    ),
  }),
);
