import { z } from "zod";
import type { McpConnection } from "@/lib/agent/mcp/mcp-connection";
import type { SignIn } from "@/lib/agent/mcp/oauth/sign-in";
import { agents } from "@/lib/agent/registry";
import type { SignInOutcome } from "@/lib/domain/agent";
import { AppError, errorMessage, parseInput } from "@/lib/domain/errors";
import { type Actor, requirePermission } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { transaction } from "@/lib/infra/database";
import { log } from "@/lib/infra/log";
import { settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { findServer } from "./read-agents";

const serverSchema = z.object({ agent: z.string(), server: z.string() });

type Server = z.input<typeof serverSchema>;

function signInOf(actor: Actor, input: Server): SignIn {
  requirePermission(actor, "manageServers");
  const { signIn } = findServer(parseInput(serverSchema, input));
  if (!signIn) throw new AppError("invalid", "This server takes its credentials from the config.");
  return signIn;
}

/** Agents that name the same server share one sign-in. */
function usersOf(key: string | undefined): (Server & { connection: McpConnection })[] {
  return [...agents.get()]
    .flatMap(([agent, { servers }]) =>
      [...servers].map(([server, connection]) => ({ agent, server, connection })),
    )
    .filter(({ connection }) => connection.signIn && connection.signIn.key === key);
}

async function recordChange(
  actor: Actor,
  type: "mcp.signed_in" | "mcp.signed_out",
  { key }: SignIn,
): Promise<void> {
  const users = usersOf(key);
  const details = { servers: users.map(({ agent, server }) => ({ agent, server })) };
  await transaction((tx) => appendAudit(tx, { type, actor, details }));
  await Promise.all([...new Set(users.map(({ connection }) => connection))].map((each) => each.reconnect()));
}

export async function beginServerSignIn(actor: Actor, input: Server): Promise<{ url: string }> {
  const signIn = signInOf(actor, input);
  try {
    return { url: (await signIn.begin(actor.id, `${settings.get().origin}/api/mcp/callback`)).href };
  } catch (error) {
    throw new AppError(
      "unavailable",
      `Sign-in could not begin (${oneLine(errorMessage(error), 200)}). If the server does not register ` +
        "clients by itself, set oauth.clientId in its config.",
    );
  }
}

/** Takes what the authorization server sent back through the person's browser. */
export async function finishServerSignIn(
  actor: Actor,
  { state = "", code, iss }: { state?: string; code?: string; iss?: string },
): Promise<{ agent?: string; outcome: SignInOutcome }> {
  requirePermission(actor, "manageServers");
  const [user] = usersOf(state.split(".")[0]);
  const signIn = user?.connection.signIn;
  if (!signIn) return { outcome: "expired" };
  const { agent, server } = user;
  if (!code) return { agent, outcome: "refused" };
  try {
    if (!(await signIn.finish(actor.id, { state, code, iss }))) return { agent, outcome: "expired" };
  } catch (error) {
    // Not the message: it is the other server's, and may quote the code.
    const { name, code: reason } = error as Error & { code?: string };
    log.warn({ agent, server, name, reason }, "An MCP sign-in failed");
    return { agent, outcome: "failed" };
  }
  await recordChange(actor, "mcp.signed_in", signIn);
  return { agent, outcome: "done" };
}

export async function signOutOfServer(actor: Actor, input: Server): Promise<void> {
  const signIn = signInOf(actor, input);
  await signIn.forget();
  await recordChange(actor, "mcp.signed_out", signIn);
}
