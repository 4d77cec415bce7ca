import { prismaAdapter } from "better-auth/adapters/prisma";
import { type BetterAuthOptions, betterAuth } from "better-auth/minimal";
import { db } from "@/lib/infra/database";
import { sha256 } from "@/lib/infra/hash";
import { processWide } from "@/lib/infra/process-wide";
import { settings } from "@/lib/infra/settings";
import { PASSWORD_LENGTH } from "./credentials";

const DAY_SECONDS = 24 * 60 * 60;

/** What password and single sign-on share, so that a session from either is the same. */
export function authOptions() {
  const { secret, origin } = settings.get();
  return {
    secret,
    baseURL: origin,
    database: prismaAdapter(db(), { provider: "postgresql" }),
    // People come only from invitations.
    emailAndPassword: { enabled: true, disableSignUp: true, maxPasswordLength: PASSWORD_LENGTH.max },
    // Pages cannot set cookies, so a session is not extended by use.
    session: { expiresIn: 30 * DAY_SECONDS, disableSessionRefresh: true },
    advanced: {
      // Browsers share cookies between ports, so installations on one host need names of their own.
      cookiePrefix: `countersign-${sha256(`cookie ${secret}`).slice(0, 8)}`,
      useSecureCookies: origin.startsWith("https:"),
    },
    telemetry: { enabled: false },
    logger: { disabled: true },
  } satisfies BetterAuthOptions;
}

const createAuth = () => betterAuth(authOptions());

export function auth(): ReturnType<typeof createAuth> {
  return processWide<ReturnType<typeof createAuth>>("auth").getOrCreate(createAuth);
}
