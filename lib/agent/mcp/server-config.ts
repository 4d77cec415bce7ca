import type { AuthProvider, OAuthClientProvider } from "@modelcontextprotocol/client";

export type StdioServer = {
  command: string;
  args?: string[];
  /** Added to PATH, HOME and a few like them. The server gets none of the app's other variables. */
  env?: Record<string, string | undefined>;
  cwd?: string;
};

/** For an authorization server that does not register clients by itself, or to ask for other scopes. */
export type OAuthSettings = { clientId?: string; clientSecret?: string; scope?: string };

/** With neither an Authorization header nor an `authProvider`, a 401 asks for sign-in on the Agents page. */
export type HttpServer = {
  url: string;
  headers?: Record<string, string>;
  authProvider?: AuthProvider | OAuthClientProvider;
  oauth?: OAuthSettings;
};

export type McpConnectionConfig = (StdioServer | HttpServer) & {
  /** Accepted so that other clients' configs move in unchanged. `command` or `url` decides. */
  transport?: "stdio" | "http" | "streamable_http" | "streamable-http";
  type?: McpConnectionConfig["transport"];
  /** How long one tool call may take: milliseconds, or text such as "90s". A minute by default. */
  timeout?: number | string;
  /** Offer only these of the server's tools, by the server's names for them. */
  tools?: string[];
};
