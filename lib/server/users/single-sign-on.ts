import { betterAuth } from "better-auth";
import { type GenericOAuthUserInfo, genericOAuth } from "better-auth/plugins/generic-oauth";
import { AppError } from "@/lib/domain/errors";
import type { Actor } from "@/lib/domain/people";
import { oneLine } from "@/lib/domain/text";
import { db, type Transaction, transaction } from "@/lib/infra/database";
import type { User } from "@/lib/infra/generated/client";
import { newId } from "@/lib/infra/hash";
import { log } from "@/lib/infra/log";
import { processWide } from "@/lib/infra/process-wide";
import { type OidcSettings, settings } from "@/lib/infra/settings";
import { appendAudit } from "../audit/append-audit";
import { authOptions } from "./auth";
import { emailSchema, endSessions, passwordOf } from "./credentials";
import { TOKEN_ADMIN } from "./people";

/** Whoever typed this address into an open invitation may not be its owner, so their ways in are closed. */
async function claim(tx: Transaction, user: User): Promise<void> {
  await tx.user.update({ where: { id: user.id }, data: { emailVerified: true } });
  await tx.account.deleteMany({ where: passwordOf(user.id) });
  const { count } = await tx.apiToken.deleteMany({ where: { userId: user.id } });
  await endSessions(tx, user.id);
  await appendAudit(tx, { type: "person.claimed", actor: user, details: { tokensRevoked: count } });
}

/** Readies an account for someone whose address the provider vouches for, if they may have one. */
function admitFromProvider(email: string, name: string, isOurDomain: boolean): Promise<void> {
  return transaction(async (tx) => {
    const known = await tx.user.findUnique({ where: { email } });
    if (known) return known.emailVerified || known.deactivatedAt ? undefined : claim(tx, known);
    const invite = await tx.invite.findFirst({ where: { email, expiresAt: { gt: new Date() } } });
    const invited = invite && (await tx.invite.deleteMany({ where: { email } })).count > 0;
    if (!invited && !isOurDomain) return;
    const role = invited ? invite.role : "member";
    const actor: Actor = { id: newId(), name: oneLine(name, 100) || email, email, role };
    const data = { ...actor, emailVerified: true };
    if ((await tx.user.createMany({ data, skipDuplicates: true })).count === 0) return;
    const details = { role, invitedById: invite?.invitedById ?? null, by: "single sign-on" };
    await appendAudit(tx, { type: "person.joined", actor, details });
  });
}

const PROVIDER = "oidc";

/** Called once the ID token has been checked. Some providers never say whether an address is verified. */
async function admit(profile: GenericOAuthUserInfo, domains: string[]): Promise<{ emailVerified: boolean }> {
  const email = emailSchema.safeParse(profile.email).data;
  if (!email || email === TOKEN_ADMIN.email) return { emailVerified: false };
  const isOurDomain = domains.includes(email.slice(email.lastIndexOf("@") + 1));
  const emailVerified = profile.email_verified === undefined ? isOurDomain : profile.emailVerified === true;
  if (emailVerified) await admitFromProvider(email, String(profile.name ?? ""), isOurDomain);
  return { emailVerified };
}

function createClient({ issuer, clientId, clientSecret, domains }: OidcSettings) {
  return betterAuth({
    ...authOptions(),
    onAPIError: { errorURL: "/sign-in" },
    rateLimit: { enabled: false },
    account: { encryptOAuthTokens: true },
    logger: { level: "error", log: (_level, message) => log.warn(`Single sign-on: ${message}`) },
    user: {
      async validateUserInfo({ user: { id } }) {
        const active = await db().user.count({ where: { id: id ?? "", deactivatedAt: null } });
        if (active === 0) return { error: "deactivated" };
      },
    },
    plugins: [
      genericOAuth({
        config: [
          {
            providerId: PROVIDER,
            discoveryUrl: `${issuer}/.well-known/openid-configuration`,
            clientId,
            clientSecret,
            scopes: ["openid", "email", "profile"],
            requireIdTokenVerification: true,
            disableSignUp: true,
            mapProfileToUser: (profile) => admit(profile, domains),
          },
        ],
      }),
    ],
  });
}

/** Apart from `auth()`, so that a provider that does not answer holds up no other request. */
function client(): ReturnType<typeof createClient> {
  const { oidc } = settings.get();
  if (!oidc) throw new AppError("not_found", "Single sign-on is not set up.");
  return processWide<ReturnType<typeof createClient>>("oidc").getOrCreate(() => createClient(oidc));
}

/** Sends the browser to the provider. `next` is a path of ours. */
export async function beginSingleSignOn(headers: Headers, next: string): Promise<Response> {
  const back = `/sign-in?next=${encodeURIComponent(next)}`;
  const body = { provider: PROVIDER, callbackURL: next, errorCallbackURL: back };
  const started = await client().api.signInSocial({ body, headers, asResponse: true });
  const location = started.ok ? ((await started.json()) as { url: string }).url : `${back}&error=unreachable`;
  const response = new Response(null, { status: 303, headers: { location, "cache-control": "no-store" } });
  for (const cookie of started.headers.getSetCookie()) response.headers.append("set-cookie", cookie);
  return response;
}

/** The only one of better-auth's own routes that is served. */
export async function finishSingleSignOn({ url, headers }: Request): Promise<Response> {
  const callback = `${settings.get().origin}/api/auth/callback/${PROVIDER}${new URL(url).search}`;
  return client().handler(new Request(callback, { headers }));
}
