import { betterAuth } from "better-auth";
import { type GenericOAuthUserInfo, genericOAuth } from "better-auth/plugins/generic-oauth";
import { AppError } from "@/lib/domain/errors";
import { db } from "@/lib/infra/database";
import { log } from "@/lib/infra/log";
import { processWide } from "@/lib/infra/process-wide";
import { type OidcSettings, settings } from "@/lib/infra/settings";
import { admitFromProvider } from "./admit-from-provider";
import { authOptions } from "./auth";
import { emailSchema } from "./credentials";
import { TOKEN_ADMIN } from "./token-admin";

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
