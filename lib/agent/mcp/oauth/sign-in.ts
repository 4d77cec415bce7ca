import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import {
  type AuthProvider,
  auth,
  extractWWWAuthenticateParams,
  type FetchLike,
  type OAuthClientProvider,
  OAuthError,
  refreshAuthorization,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { shortHash } from "@/lib/infra/hash";
import type { OAuthSettings } from "../server-config";
import { deleteGrant, type Grant, readGrant, renewGrant, writeGrant } from "./grant-store";

type Attempt = Grant & Required<Pick<Grant, "attempt">>;

/** What the SDK's `auth` needs for either half of a sign-in. It keeps all that it learns in `grant`. */
function attemptProvider(
  grant: Attempt,
  { clientSecret, clientId, scope }: OAuthSettings,
  sendBrowserTo?: (url: URL) => void,
): OAuthClientProvider {
  const { attempt } = grant;
  const configured = clientId ? { client_id: clientId, client_secret: clientSecret } : undefined;
  return {
    // It would print to the console, and may quote what a server sent.
    sdkLogger: {},
    redirectUrl: attempt.redirectUrl,
    clientMetadata: {
      client_name: "Countersign",
      redirect_uris: [attempt.redirectUrl],
      grant_types: ["authorization_code", "refresh_token"],
      response_types: ["code"],
      token_endpoint_auth_method: clientSecret ? undefined : "none",
      scope,
    },
    state: () => attempt.state,
    redirectToAuthorization: (url) => sendBrowserTo?.(url),
    clientInformation: () => grant.client ?? configured,
    saveClientInformation: (client) => void Object.assign(grant, { client }),
    discoveryState: () => grant.discovery,
    saveDiscoveryState: (discovery) => void Object.assign(grant, { discovery }),
    saveResourceUrl: (resource) => void Object.assign(grant, { resource }),
    codeVerifier: () => attempt.verifier ?? "",
    saveCodeVerifier: (verifier) => void Object.assign(attempt, { verifier }),
    tokens: () => undefined,
    saveTokens: (tokens) => void Object.assign(grant, { tokens }),
  };
}

const ATTEMPT_MS = 10 * 60_000;
const REQUEST_MS = 15_000;
const POLL_MS = 100;
/** Any other refusal is for good. Servers have codes of their own, such as GitHub's `bad_refresh_token`. */
const PASSING = /server|internal|unavailable|too_many|rate|slow_down|timeout/;

const fetchFn: FetchLike = (url, init) => fetch(url, { ...init, signal: AbortSignal.timeout(REQUEST_MS) });

async function refreshed(grant: Grant): Promise<Grant> {
  const { discovery, client, tokens, resource } = grant;
  if (!discovery || !client || !tokens?.refresh_token) return {};
  try {
    const renewed = await refreshAuthorization(discovery.authorizationServerUrl, {
      metadata: discovery.authorizationServerMetadata,
      clientInformation: client,
      refreshToken: tokens.refresh_token,
      resource,
      fetchFn,
    });
    return { ...grant, tokens: renewed };
  } catch (error) {
    if (error instanceof OAuthError && !PASSING.test(error.code)) return {};
    // The server's own words are left out, since they may quote the token.
    throw Object.assign(new Error("The sign-in could not be renewed just now"), { code: "renewal_failed" });
  }
}

/** The installation's OAuth sign-in to one server. Every process reads it from the database. */
export class SignIn implements AuthProvider {
  /** Starts each attempt's `state`, so that a callback can be matched to its server. */
  readonly key: string;
  #challenge: { resourceMetadataUrl?: URL; scope?: string } = {};
  /** The access token of the latest request. */
  lastSent: string | undefined;

  constructor(
    private readonly serverUrl: string,
    private readonly settings: OAuthSettings = {},
  ) {
    this.key = shortHash(serverUrl, settings.clientId ?? "", settings.scope ?? "");
  }

  async #storedToken(): Promise<string | undefined> {
    return (await readGrant(this.key))?.tokens?.access_token;
  }

  async isSignedIn(): Promise<boolean> {
    return (await this.#storedToken()) !== undefined;
  }

  async token(): Promise<string | undefined> {
    this.lastSent = await this.#storedToken();
    return this.lastSent;
  }

  /** Returns once there is a newer token than the one refused, from this process or another. */
  async onUnauthorized({ response }: { response: Response }): Promise<void> {
    const { resourceMetadataUrl, scope } = extractWWWAuthenticateParams(response);
    this.#challenge = { resourceMetadataUrl, scope };
    const refused = this.lastSent;
    const renew = async (grant: Grant): Promise<Grant> =>
      grant.tokens?.access_token === refused ? refreshed(grant) : grant;
    while (refused && (await this.#storedToken()) === refused && !(await renewGrant(this.key, renew))) {
      await sleep(POLL_MS);
    }
    if (!(await this.isSignedIn())) throw new UnauthorizedError();
  }

  /** A person has one attempt for a server: a new one replaces it. */
  #attemptKey = (personId: string): string => shortHash(this.key, personId);

  /** Returns where to send the person's browser. */
  async begin(personId: string, redirectUrl: string): Promise<URL> {
    const state = `${this.key}.${randomBytes(24).toString("base64url")}`;
    const grant = { attempt: { state, redirectUrl, expiresAt: Date.now() + ATTEMPT_MS } };
    const destinations: URL[] = [];
    const provider = attemptProvider(grant, this.settings, (url) => destinations.push(url));
    const scope = this.settings.scope ?? this.#challenge.scope;
    await auth(provider, { ...this.#challenge, scope, serverUrl: this.serverUrl, fetchFn });
    const [destination] = destinations;
    if (!destination || !/^https?:$/.test(destination.protocol)) throw new Error("It has no sign-in page");
    await writeGrant(this.#attemptKey(personId), grant);
    return destination;
  }

  /** Returns false if this person has no such attempt under way. An attempt can be finished once. */
  async finish(
    personId: string,
    { state, code, iss }: { state: string; code: string; iss?: string },
  ): Promise<boolean> {
    const key = this.#attemptKey(personId);
    const { attempt, ...learned } = (await readGrant(key)) ?? {};
    if (attempt?.state !== state || !(await deleteGrant(key)) || attempt.expiresAt < Date.now()) return false;
    const grant = { ...learned, attempt };
    const options = { serverUrl: this.serverUrl, authorizationCode: code, iss, fetchFn };
    await auth(attemptProvider(grant, this.settings), options);
    await writeGrant(this.key, { ...grant, attempt: undefined });
    return true;
  }

  async forget(): Promise<void> {
    await deleteGrant(this.key);
  }
}
