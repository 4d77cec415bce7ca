import { once } from "node:events";
import { createServer } from "node:http";
import { Agent, getGlobalDispatcher, setGlobalDispatcher } from "undici";
import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { SignIn } from "@/lib/agent/mcp/oauth/sign-in";
import { db } from "@/lib/infra/database";
import { log } from "@/lib/infra/log";
import { getAgent } from "@/lib/server/agents/read-agents";
import { beginServerSignIn, finishServerSignIn, signOutOfServer } from "@/lib/server/agents/server-sign-in";
import { useApp } from "../harness/app";
import {
  actionsOf,
  decide,
  decideNext,
  pendingOf,
  resultsOf,
  run,
  settled,
  threadOf,
} from "../harness/drive";
import { admin, reviewer } from "../harness/people";
import { call } from "../harness/plan-model";
import { latch, until } from "../harness/until";
import { startMcpHttpServer } from "../mcp-http-server";

const app = useApp();
const target = { agent: "test", server: "remote" };
const echo = call("echo", { message: "Hi" });

let server: Awaited<ReturnType<typeof startMcpHttpServer>>;
beforeEach(async () => {
  server = await startMcpHttpServer();
});
afterEach(async () => {
  await app.stop();
  await server.stop();
});

const start = (more = {}, env = {}) =>
  app.start({ mcpServers: { remote: { url: server.url, ...more } }, interruptOn: { echo: false } }, env);
const view = async () => (await getAgent(admin, { agent: "test" })).servers[0];
const becomes = (state) => expect.poll(view).toMatchObject({ state });
const withToken = () => ({ headers: { Authorization: `Bearer ${server.provider.accept("fixed")}` } });

/** Does what the admin's browser would, and gives what it would bring back. */
async function consent() {
  const { url } = await beginServerSignIn(admin, target);
  expect(new URL(url).searchParams.get("code_challenge_method")).toBe("S256");
  const back = new URL((await fetch(url, { redirect: "manual" })).headers.get("location"));
  expect(back.pathname).toBe("/api/mcp/callback");
  return Object.fromEntries(back.searchParams);
}

describe("credentials from the config", () => {
  test("headers and an auth provider both work, and a wrong header shows as down", async () => {
    for (const credentials of [withToken(), { authProvider: { token: async () => "fixed" } }]) {
      await start(credentials);
      expect(await resultsOf(await run(echo))).toEqual(["Echo: Hi"]);
    }
    await start({ headers: { Authorization: "Bearer wrong" } });
    await becomes("down");
  });

  test("a call on a session that the server has forgotten is sent again, and runs once", async () => {
    await start(withToken());
    const id = await run(call("get-sum", { a: 1, b: 2 }));
    server.forgetSessions();
    await decideNext(id);
    expect([await resultsOf(id), server.calls]).toEqual([["The sum of 1 and 2 is 3."], ["get-sum"]]);
  });

  test("a crash in mid-call leaves the outcome unknown, and the server is used again when it is back", async () => {
    await start(withToken());
    const id = await run(call("trigger-long-running-operation", { duration: 30, steps: 1 }));
    await decide((await pendingOf(id))[0]);
    await until("the call arrives", () => server.calls.length > 0);
    await server.stop();
    await settled(id);
    expect(await actionsOf(id)).toMatchObject([{ status: "unknown" }]);
    await becomes("down");
    await server.restart();
    expect(await resultsOf(await run(echo))).toEqual(["Echo: Hi"]);
    expect(server.calls).toEqual(["trigger-long-running-operation", "echo"]);
  });
});

test("a tool that a server adds later is offered, and gated", async () => {
  await start(withToken());
  await becomes("connected");
  for (const session of server.servers) session.registerTool("late.tool", {}, () => ({ content: [] }));
  await expect.poll(async () => JSON.stringify(await getAgent(admin, target))).toContain("late_tool");
  const id = await run(call("late_tool"));
  expect(server.calls).toEqual([]);
  await decideNext(id);
  expect(server.calls).toEqual(["late.tool"]);
});

describe("what real servers send", () => {
  /** Answers the requests of one method, as JSON. */
  function answer(method, reply) {
    server.hooks.intercept = ({ body }, response) => {
      if (body?.method !== method) return false;
      const send = (fields) => fields && response.json({ jsonrpc: "2.0", id: body.id, ...fields });
      Promise.resolve(reply(body.params, response)).then(send);
      return true;
    };
  }
  const text = (text) => ({ result: { content: [{ type: "text", text }] } });
  const sum = (a) => call("get-sum", { a, b: 0 });

  test("each answer gets the outcome that it stands for", async () => {
    await start(withToken());
    const noScope = (response) =>
      void response
        .status(403)
        .set("www-authenticate", 'Bearer error="insufficient_scope", scope="repo"')
        .end();
    const link = { type: "resource_link", uri: "demo://a", name: "a" };
    for (const [reply, status, outcome] of [
      [() => ({ error: { code: -32001, message: "Too slow" } }), "unknown", "Too slow"],
      [
        () => ({ result: { ...text("MCP error -32001: Request timed out").result, isError: true } }),
        "unknown",
        "timed out",
      ],
      [() => ({ error: { code: -32602, message: "No such sum" } }), "failed", "No such sum"],
      [noScope, "failed", 'Insufficient scope: required "repo"'],
      [() => ({ result: { content: [], structuredContent: { sum: 3 } } }), "succeeded", '{"sum":3}'],
      [() => ({ result: { structuredContent: { sum: 4 } } }), "succeeded", '{"sum":4}'],
      [() => ({ result: { content: [link] } }), "succeeded", '"uri":"demo://a"'],
    ]) {
      answer("tools/call", (_params, response) => reply(response));
      const id = await run(sum(1));
      await decideNext(id);
      expect.soft(await actionsOf(id)).toMatchObject([{ status, outcome: expect.stringContaining(outcome) }]);
    }
  });

  test("a call that fails does not end another", async () => {
    await start({ ...withToken(), interruptOn: false });
    const [arrived, held] = [latch(), latch()];
    answer("tools/call", ({ arguments: { a } }, response) => {
      if (a === 2) return void response.sendStatus(404);
      arrived.open();
      return held.opened.then(() => text("Done"));
    });
    const slow = run(sum(1));
    await arrived.opened;
    expect(await resultsOf(await run(sum(2)))).toEqual([expect.stringContaining("is not available")]);
    held.open();
    expect(await resultsOf(await slow)).toEqual(["Done"]);
  });

  test("a call outlasts the patience of Node's fetch", async () => {
    const usual = getGlobalDispatcher();
    setGlobalDispatcher(new Agent({ headersTimeout: 1, bodyTimeout: 1 }));
    onTestFinished(() => setGlobalDispatcher(usual));
    await start({ ...withToken(), interruptOn: false });
    await becomes("connected");
    answer("tools/call", async ({ name }) => {
      // An ordinary request that began later has been cut off by the time that this one is answered.
      if (name === "never") return;
      const body = JSON.stringify({ method: "tools/call", params: { name: "never" } });
      const headers = { "content-type": "application/json" };
      return text(
        await fetch(server.url, { method: "POST", headers, body }).catch(({ cause }) => cause.code),
      );
    });
    expect(await resultsOf(await run(sum(1)))).toEqual(["UND_ERR_HEADERS_TIMEOUT"]);
  });

  test("a tool works whatever its schema", async () => {
    const taking = (id) => ({ inputSchema: { type: "object", properties: { id } } });
    const odd = {
      escaped: taking({ type: "string", pattern: "^INV\\-\\d+$" }),
      python: taking({ type: "string", pattern: "(?P<n>INV)-\\d+\\Z" }),
      dangling: taking({ $ref: "#/$defs/gone" }),
      misspelt: taking({ type: "str", required: true }),
      dialect: {
        inputSchema: { ...taking({}).inputSchema, $schema: "http://json-schema.org/draft-03/schema#" },
      },
      untyped: { inputSchema: {}, description: null },
      bare: {},
      output: { ...taking({}), outputSchema: { type: "object", $ref: "#/gone" } },
    };
    const tools = Object.entries({ ...odd, echo: {} }).map(([name, tool]) => ({ name, ...tool }));
    answer("tools/list", ({ cursor } = {}) => ({
      result: cursor ? { tools: tools.slice(2) } : { tools: tools.slice(0, 2), nextCursor: "2" },
    }));
    await start({ ...withToken(), interruptOn: false });
    await becomes("connected");
    answer("tools/call", (params) => text(params.arguments.id));
    const calls = Object.keys(odd).map((name) => call(name, { id: "INV-1" }));
    expect(await resultsOf(await run([...calls, call("escaped", { id: "INV_1" })]))).toEqual([
      ...calls.map(() => "INV-1"),
      expect.stringMatching(/^Error/),
    ]);
  });
});

test("an error that quotes a header is shown without it", async () => {
  const quoting = createServer((request, response) =>
    response.writeHead(500).end(`Bad ${request.headers["x-key"]}`),
  );
  await once(quoting.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => quoting.close().closeAllConnections());
  await start({ url: `http://127.0.0.1:${quoting.address().port}`, headers: { "X-Key": "a-secret-key" } });
  await becomes("down");
  expect((await view()).problem).toMatch(/500|Bad \[hidden\]/);
  expect((await view()).problem).not.toContain("a-secret-key");
});

describe("OAuth", () => {
  test("an admin signs in once; tokens are renewed, survive a restart, and are never stored or logged bare", async () => {
    const logged = vi.spyOn(log, "warn");
    await start();
    expect((await threadOf(await run(echo))).error).toContain("needs an admin to sign in");
    expect(await finishServerSignIn(admin, await consent())).toEqual({ agent: "test", outcome: "done" });
    expect(await view()).toMatchObject({ state: "connected", signedIn: true });

    server.provider.expireAccessTokens();
    expect(await resultsOf(await run([echo, echo, echo]))).toEqual(Array(3).fill("Echo: Hi"));
    expect(server.provider.refreshes).toBe(1);
    await start();
    expect(await resultsOf(await run(echo))).toEqual(["Echo: Hi"]);

    const audit = await db().auditEntry.findMany();
    expect(audit.map(({ type }) => type)).toContain("mcp.signed_in");
    const grants = (await db().mcpGrant.findMany()).map(({ sealed }) => sealed + atob(sealed));
    const kept = JSON.stringify([grants, audit, logged.mock.calls, await view()]);
    expect(server.provider.issued.filter((token) => kept.includes(token))).toEqual([]);
    expect(server.provider.issued).toHaveLength(4);

    await signOutOfServer(admin, target);
    expect(await view()).toMatchObject({ state: "needs_sign_in", signedIn: false });
  });

  test("processes that find a token expired together renew it once", async () => {
    await start();
    await finishServerSignIn(admin, await consent());
    const processes = [1, 2, 3].map(() => new SignIn(server.url));
    await Promise.all(processes.map((signIn) => signIn.token()));
    await Promise.all(processes.map((signIn) => signIn.onUnauthorized({ response: new Response() })));
    expect(server.provider.refreshes).toBe(1);
  });

  test("a revoked grant, or a new secret, asks for sign-in again", async () => {
    await start();
    await finishServerSignIn(admin, await consent());
    server.provider.expireAccessTokens();
    server.provider.refreshTokens.clear();
    expect(await resultsOf(await run(echo))).toEqual([expect.stringContaining("needs an admin to sign in")]);
    await becomes("needs_sign_in");

    await finishServerSignIn(admin, await consent());
    await start({}, { COUNTERSIGN_SECRET: "another secret, of 32 characters or more" });
    await becomes("needs_sign_in");
  });

  test("GitHub's bad_refresh_token, which comes with a 200, asks for sign-in, and an outage does not", async () => {
    await start();
    await finishServerSignIn(admin, await consent());
    server.provider.expireAccessTokens();
    for (const [status, error, signedIn] of [
      [503, "temporarily_unavailable", true],
      [200, "bad_refresh_token", false],
    ]) {
      server.hooks.intercept = ({ path }, response) =>
        path === "/token" && response.status(status).json({ error });
      await run(echo);
      expect(await view()).toMatchObject({ signedIn });
    }
    await becomes("needs_sign_in");
  });

  test("only the admin who began a sign-in can finish it, once, with its own state", async () => {
    await start();
    await expect(beginServerSignIn(reviewer, target)).rejects.toMatchObject({ code: "forbidden" });
    const outcome = async (actor, input) => (await finishServerSignIn(actor, input)).outcome;
    expect(await outcome(admin, { ...(await consent()), code: "wrong" })).toBe("failed");
    const back = await consent();
    expect(await outcome({ ...admin, id: "another-admin" }, back)).toBe("expired");
    expect(await outcome(admin, { ...back, state: `${back.state}x` })).toBe("expired");
    expect(await outcome(admin, { state: back.state })).toBe("refused");
    expect(await outcome(admin, back)).toBe("done");
    expect(await outcome(admin, back)).toBe("expired");
  });

  test("a client that was registered by hand is used as it is", async () => {
    const client = {
      client_id: "ours",
      client_secret: "s",
      redirect_uris: ["http://127.0.0.1:3000/api/mcp/callback"],
    };
    await server.provider.clientsStore.registerClient(client);
    await start({ oauth: { clientId: "ours", clientSecret: "s" } });
    expect((await finishServerSignIn(admin, await consent())).outcome).toBe("done");
    expect([...server.provider.clientsStore.clients.keys()]).toEqual(["ours"]);
  });
});
