import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { DemoInMemoryAuthProvider } from "@modelcontextprotocol/sdk/examples/server/demoInMemoryOAuthProvider.js";
import { InvalidGrantError, InvalidTokenError } from "@modelcontextprotocol/sdk/server/auth/errors.js";
import { requireBearerAuth } from "@modelcontextprotocol/sdk/server/auth/middleware/bearerAuth.js";
import {
  getOAuthProtectedResourceMetadataUrl,
  mcpAuthRouter,
} from "@modelcontextprotocol/sdk/server/auth/router.js";
import { createMcpExpressApp } from "@modelcontextprotocol/sdk/server/express.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createServer } from "@modelcontextprotocol/server-everything/dist/server/index.js";

/** The SDK's example provider, with refresh tokens that work once. */
class Provider extends DemoInMemoryAuthProvider {
  refreshTokens = new Set<string>();
  /** Every token ever issued. */
  issued: string[] = [];
  refreshes = 0;

  #withRefreshToken(access_token: string) {
    const refresh_token = randomUUID();
    this.refreshTokens.add(refresh_token);
    this.issued.push(access_token, refresh_token);
    return { access_token, refresh_token, token_type: "bearer" };
  }

  accept(token: string) {
    this.tokens.set(token, { clientId: "test", scopes: [], expiresAt: Date.now() + 3_600_000 });
    return token;
  }

  expireAccessTokens() {
    this.tokens.clear();
  }

  override async exchangeAuthorizationCode(client, code) {
    return this.#withRefreshToken((await super.exchangeAuthorizationCode(client, code)).access_token);
  }

  override async exchangeRefreshToken(_client, token) {
    this.refreshes++;
    if (!this.refreshTokens.delete(token)) throw new InvalidGrantError("Unknown refresh token");
    return this.#withRefreshToken(this.accept(randomUUID()));
  }

  override verifyAccessToken(token) {
    return super.verifyAccessToken(token).catch(() => Promise.reject(new InvalidTokenError("Invalid token")));
  }
}

/** MCP's reference server on loopback, behind the SDK's OAuth routes, which check PKCE. */
export async function startMcpHttpServer() {
  const app = createMcpExpressApp();
  const listener = app.listen(0, "127.0.0.1");
  await once(listener, "listening");
  const { port } = listener.address() as AddressInfo;
  const url = new URL(`http://127.0.0.1:${port}/mcp`);
  const provider = new Provider();
  const sessions = new Map<string, StreamableHTTPServerTransport>();
  const servers: ReturnType<typeof createServer>["server"][] = [];
  /** The names of the tools that were called. */
  const calls: string[] = [];

  /** While `hooks.intercept` returns true for a request, it has answered it in the server's place. */
  const hooks = { intercept: (_request, _response) => false };
  app.use((request, response, next) => hooks.intercept(request, response) || next());
  app.use(mcpAuthRouter({ provider, issuerUrl: new URL(url.origin), resourceServerUrl: url }));
  const resourceMetadataUrl = getOAuthProtectedResourceMetadataUrl(url);
  app.all(
    "/mcp",
    requireBearerAuth({ verifier: provider, resourceMetadataUrl }),
    async (request, response) => {
      const id = request.headers["mcp-session-id"];
      let transport = sessions.get(id);
      if (id && !transport) return response.sendStatus(404);
      if (!transport) {
        const onsessioninitialized = (id) => sessions.set(id, transport);
        transport = new StreamableHTTPServerTransport({
          sessionIdGenerator: randomUUID,
          onsessioninitialized,
        });
        const { server, cleanup } = createServer();
        transport.onclose = () => cleanup(transport.sessionId);
        servers.push(server);
        await server.connect(transport);
      }
      if (request.body?.method === "tools/call") calls.push(request.body.params.name);
      await transport.handleRequest(request, response, request.body);
    },
  );

  return {
    url: url.href,
    provider,
    calls,
    hooks,
    servers,
    forgetSessions: () => sessions.clear(),
    /** Drops every connection, as a crash would. */
    async stop() {
      listener.close().closeAllConnections();
      await Promise.all([...sessions.values()].map((transport) => transport.close()));
      sessions.clear();
    },
    restart: () => once(listener.listen(port, "127.0.0.1"), "listening"),
  };
}
