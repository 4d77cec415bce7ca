import type { OAuthClientProvider } from "@modelcontextprotocol/client";
import type { OAuthSettings } from "../server-config";
import type { Grant } from "./grant-store";

type Attempt = Grant & Required<Pick<Grant, "attempt">>;

/** What the SDK's `auth` needs for either half of a sign-in. It keeps all that it learns in `grant`. */
export function attemptProvider(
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
