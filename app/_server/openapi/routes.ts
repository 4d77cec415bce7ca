import type { z } from "zod";
import { decisionSchema } from "@/lib/domain/action";
import { pagingSchema } from "@/lib/domain/page";
import { resolveActionSchema } from "@/lib/server/actions/decide";
import { forecastEditSchema } from "@/lib/server/actions/draft-edit";
import { previewActionSchema } from "@/lib/server/actions/preview-action";
import { listQueueSchema } from "@/lib/server/actions/queue";
import { listActionsSchema } from "@/lib/server/actions/read-actions";
import { exportAuditSchema, listAuditSchema } from "@/lib/server/audit/read-audit";
import { verifyAuditSchema } from "@/lib/server/audit/verify-audit";
import { forkThreadSchema } from "@/lib/server/forks/fork-thread";
import { getInsightsSchema } from "@/lib/server/insights";
import { announcePresenceSchema } from "@/lib/server/live/event-stream";
import { listMemoriesSchema } from "@/lib/server/memories";
import { createWebhookSchema } from "@/lib/server/notifications/webhooks";
import { latestStepsSchema, listStepsSchema } from "@/lib/server/steps/list-steps";
import { getFileSchema, getStateSchema, listCheckpointsSchema } from "@/lib/server/steps/read-state";
import { exportThreadSchema } from "@/lib/server/threads/export-thread";
import { createThreadSchema, sendMessageSchema } from "@/lib/server/threads/messages";
import { listThreadsSchema } from "@/lib/server/threads/read-threads";
import { renameThreadSchema } from "@/lib/server/threads/steer-thread";
import { listTokensSchema } from "@/lib/server/tokens";
import { createInviteSchema } from "@/lib/server/users/invites";
import { updatePersonSchema } from "@/lib/server/users/people";
import * as a from "./answers";

export type Route = {
  /** The method, and the path after /api/v1. */
  at: string;
  id: string;
  summary: string;
  /** The schema that the operation itself parses: the query of a GET, and otherwise the body. */
  input?: z.ZodType;
  /** The media type of a body that is a file. `input` is then the query. */
  upload?: string;
  /** A schema, or the media types of an answer that is not JSON. */
  answer: z.ZodType | string[];
  status: number;
};

function route(
  at: string,
  id: string,
  summary: string,
  answer: Route["answer"],
  input?: z.ZodType,
  status = 200,
): Route {
  return { at, id, summary, answer, input, status };
}

const T = "/threads/{threadId}";
const A = "/actions/{actionId}";
const W = "/webhooks/{webhookId}";
const JSONL = "application/jsonl";

// biome-ignore format: a table
export const ROUTES: Route[] = [
  route("GET /me", "getMe", "Who the token acts as", a.me),
  route("GET /agents", "listAgents", "List the agents", a.pageOf(a.agent), pagingSchema),
  route("GET /agents/{agent}", "getAgent", "An agent, with its tools, rules and servers", a.agent),
  route("GET /events", "watchEvents", "Server-sent events that say what has changed", ["text/event-stream"]),

  route("GET /threads", "listThreads", "List threads", a.pageOf(a.thread), listThreadsSchema),
  route("POST /threads", "createThread", "Start a thread", a.created, createThreadSchema, 201),
  route(`GET ${T}`, "getThread", "A thread and its status", a.thread),
  route(`PATCH ${T}`, "renameThread", "Rename a thread", a.nothing, renameThreadSchema),
  route(`DELETE ${T}`, "deleteThread", "Delete a thread. Its actions and audit entries stay", a.nothing),
  route(`POST ${T}/messages`, "sendMessage", "Send a message", a.nothing, sendMessageSchema, 202),
  route(`POST ${T}/stop`, "stopThread", "Stop the run, and cancel what it waits for", a.nothing, undefined, 202),
  route(`POST ${T}/retry`, "retryThread", "Go on after a failure or a stop", a.nothing, undefined, 202),
  route(`POST ${T}/forks`, "forkThread", "Start a new thread from a step", a.created, forkThreadSchema, 201),
  route(`GET ${T}/steps`, "listSteps", "List steps, oldest first", a.pageOf(a.step), listStepsSchema),
  route(`GET ${T}/steps/latest`, "listLatestSteps", "The newest steps", a.pageOf(a.step), latestStepsSchema),
  route(`GET ${T}/usage`, "getUsage", "Tokens and estimated cost", a.usage),
  route(`GET ${T}/file`, "getFile", "A file of the agent's", ["application/octet-stream"], getFileSchema),
  route(`GET ${T}/export`, "exportThread", "Export a thread", ["application/json", "text/markdown"], exportThreadSchema),
  route(`GET ${T}/state`, "getState", "The agent's state at a step", a.pageData, getStateSchema),
  route(`GET ${T}/checkpoints`, "listCheckpoints", "Raw checkpoints", a.pageOf(a.pageData), listCheckpointsSchema),
  route(`GET ${T}/effects`, "getEffects", "What has run, which no fork undoes", a.pageData),
  route(`GET ${T}/family`, "listFamily", "The thread's source and forks", a.pageOf(a.pageData)),
  route(`GET ${T}/compare/{otherId}`, "compareThreads", "Compare two related threads", a.pageData),

  route("GET /actions", "listActions", "List actions", a.pageOf(a.action), listActionsSchema),
  route("GET /queue", "listQueue", "Search actions, without their arguments", a.pageOf(a.pageData), listQueueSchema),
  route("GET /alerts", "listAlerts", "The newest actions that need the caller", a.pageOf(a.alert), pagingSchema),
  route(`GET ${A}`, "getAction", "An action", a.action),
  route(`POST ${A}/decision`, "decideAction", "Approve, edit, reject or respond", a.action, decisionSchema),
  route(`POST ${A}/forecast`, "forecastEdit", "What an edit would come to", a.forecast, forecastEditSchema),
  route(`POST ${A}/resolution`, "resolveAction", "Settle an unknown outcome", a.action, resolveActionSchema),
  route(`POST ${A}/preview`, "previewAction", "Run the rule's preview", a.pageData, previewActionSchema),
  route(`POST ${A}/presence`, "announcePresence", "Tell others that the card is open", a.nothing, announcePresenceSchema),
  route(`GET ${A}/receipt`, "getReceipt", "All that the audit trail says of an action", a.receipt),

  route("GET /audit", "listAudit", "Search the audit trail", a.pageOf(a.entry), listAuditSchema),
  route("GET /audit/export", "exportAudit", "Export the audit trail", [JSONL, "text/csv"], exportAuditSchema),
  route("GET /audit/verify", "verifyAudit", "Verify the audit trail", a.verdict, verifyAuditSchema),
  { ...route("POST /audit/verify", "verifyExport", "Verify an export", a.verdict, verifyAuditSchema), upload: JSONL },
  route("GET /insights", "getInsights", "Backlog, decisions and cost", a.insights, getInsightsSchema),

  route("GET /memories", "listMemories", "What agents keep about the caller", a.pageOf(a.memory), listMemoriesSchema),
  route("DELETE /memories/{memoryId}", "deleteMemory", "Delete a memory", a.nothing),

  route("GET /people", "listPeople", "List people", a.pageOf(a.account), pagingSchema),
  route("PATCH /people/{personId}", "updatePerson", "Change a role, deactivate or reactivate", a.account, updatePersonSchema),
  route("POST /people/{personId}/password-resets", "createPasswordReset", "Make a link that sets a password", a.link, undefined, 201),
  route("GET /invites", "listInvites", "List open invitations", a.pageOf(a.invite), pagingSchema),
  route("POST /invites", "createInvite", "Make a link that creates an account", a.link, createInviteSchema, 201),
  route("DELETE /invites/{inviteId}", "withdrawInvite", "Withdraw an invitation", a.nothing),
  route("GET /tokens", "listTokens", "List API tokens", a.pageOf(a.token), listTokensSchema.extend(pagingSchema.shape)),
  route("DELETE /tokens/{tokenId}", "revokeToken", "Revoke a token", a.nothing),

  route("GET /webhooks", "listWebhooks", "List webhooks and their recent messages", a.pageOf(a.webhook), pagingSchema),
  route("POST /webhooks", "createWebhook", "Add a webhook", a.newWebhook, createWebhookSchema, 201),
  route(`DELETE ${W}`, "removeWebhook", "Remove a webhook", a.nothing),
  route(`POST ${W}/test`, "testWebhook", "Queue a test message", a.nothing, undefined, 202),
  route(`POST ${W}/retry`, "retryWebhook", "Send the failed messages again now", a.nothing, undefined, 202),
];
