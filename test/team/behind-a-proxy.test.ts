// Requests go to loopback, with the headers that a TLS proxy in front of PUBLIC would pass on.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { call } from "../harness/plan-model";
import { apiClient } from "../harness/process";
import { until } from "../harness/until";
import { CLIENT, startProvider } from "./oidc-provider";
import { ADMIN_TOKEN, cookieOf, PASSWORD, serve } from "./served";

const PUBLIC = "https://countersign.example";
const BANK_API_KEY = "bank-key-0123456789";

let site;
let provider;
let admin;
let member;

beforeAll(async () => {
  provider = Object.assign(await startProvider(), { down: true });
  site = await serve({
    BANK_API_KEY,
    COUNTERSIGN_URL: PUBLIC,
    COUNTERSIGN_LOG_LEVEL: "debug",
    COUNTERSIGN_OIDC_ISSUER: provider.url,
    COUNTERSIGN_OIDC_CLIENT_ID: CLIENT.id,
    COUNTERSIGN_OIDC_CLIENT_SECRET: CLIENT.secret,
    COUNTERSIGN_OIDC_DOMAINS: "staff.example",
  });
  admin = await site.addPerson("admin", "admin");
  member = await site.addPerson("member", "member");
});
afterAll(() => Promise.all([site.app.kill(), provider.close()]));

const me = (credentials) => apiClient(site.url, credentials).get("/me");
const signIn = (email, password = PASSWORD, headers = {}) =>
  site.act("(account)#enter", { email, password }, headers);
const change = (person, changes) => admin.api.send("PATCH", `/people/${person.id}`, changes);
const tokenIn = (link) => /\/(?:reset|invite)\/(\w+)/.exec(link)[1];

test("links, cookies and headers are those of the public address, and other origins change nothing", async () => {
  expect((await site.api.post("/invites", { role: "member" })).body.url).toContain(`${PUBLIC}/invite/`);
  const { response } = await signIn(member.email);
  expect(response.headers.getSetCookie()[0]).toMatch(/^__Secure-.*Secure; HttpOnly; SameSite=lax/);
  expect(response.headers.get("strict-transport-security")).toBe("max-age=31536000");
  expect((await site.open("/audit")).headers.get("location")).toBe("/sign-in?next=%2Faudit");

  const hello = { agent: "test", message: "Hello" };
  const post = async (origin) =>
    (await apiClient(site.url, { ...member.session, origin }).post("/threads", hello)).status;
  expect(await Promise.all([PUBLIC, "https://other.example", site.url, "null"].map(post))).toEqual([
    201, 403, 403, 403,
  ]);
  await site.act("chat#create", hello, { ...member.session, origin: "https://other.example" });
  expect((await member.api.get("/threads")).body.items).toHaveLength(1);
});

test("wrong passwords are limited by the address that the proxy saw, and the recovery command lifts the limit", async () => {
  const person = await site.addPerson("forgetful", "member");
  const from = (claimed) => ({ "x-forwarded-for": `192.0.2.${claimed}, 198.51.100.1` });
  const guesses = await Promise.all(
    Array.from({ length: 12 }, (_, n) => signIn(person.email, "wrong", from(n))),
  );
  expect(guesses.map(({ status }) => status).sort()).toEqual([...Array(10).fill(401), 429, 429]);
  expect((await signIn(person.email, PASSWORD, from(99))).error.message).toContain("Try again in 15 minutes");
  expect((await signIn(person.email, PASSWORD, { "x-forwarded-for": "198.51.100.2" })).ok).toBe(true);

  const [unknown, issued] = await Promise.all([
    site.command("reset-password", "who@example.com"),
    site.command("reset-password", person.email),
  ]);
  expect(unknown).toEqual({ code: 1, output: expect.stringContaining("The admins are: admin@example.com") });
  const reset = () =>
    site.act("(account)#reset", { token: tokenIn(issued.output), password: "a new password" }, from(1));
  expect([(await reset()).status, (await reset()).status]).toEqual([200, 404]);
  expect([(await me(person.session)).status, (await signIn(person.email)).status]).toEqual([401, 401]);
});

test("deactivating ends sessions, tokens, streams and reset links, and the last admin stays", async () => {
  const person = await site.addPerson("leaver", "admin");
  const { url: invitation } = (await person.api.post("/invites", { role: "admin" })).body;
  const { url: link } = (await admin.api.post(`/people/${person.id}/password-resets`)).body;
  const streams = await Promise.all(
    [person.session, { authorization: `Bearer ${person.token}` }].map((headers) =>
      site.open("/api/v1/events", headers),
    ),
  );
  await change(person, { active: false });
  await Promise.all(streams.map((stream) => stream.text()));
  expect([(await me(person.session)).status, (await me(person.token)).status]).toEqual([401, 401]);
  expect((await signIn(person.email)).error.message).toContain("deactivated");
  for (const spent of [invitation, link])
    expect(await (await site.open(new URL(spent).pathname)).text()).toContain("no longer works");

  for (const changes of [{ active: false }, { role: "reviewer" }]) {
    expect((await change(admin, changes)).body.error.message).toContain("is the last admin");
  }
  await change(person, { active: true, role: "auditor" });
  expect([(await signIn(person.email)).status, (await me(person.token)).status]).toEqual([200, 401]);
  const { items } = (await admin.api.get("/audit?type=person&q=leaver&order=oldest")).body;
  expect(items.map(({ type }) => type.slice(7)).join(" ")).toBe(
    "invited joined invited reset_issued deactivated reactivated role_changed",
  );
});

test("a token acts as its maker until it is revoked, and makes no other token", async () => {
  const { id, token } = (await site.act("account#newToken", { name: "CI", days: 7 }, member.session)).value;
  expect((await me(token)).body.id).toBe(member.id);
  expect(
    (await site.act("account#newToken", { name: "More" }, { authorization: `Bearer ${token}` })).status,
  ).toBe(403);
  await member.api.send("DELETE", `/tokens/${id}`);
  expect((await me(token)).status).toBe(401);
});

describe("single sign-on", () => {
  /** Follows the redirects as a browser would, and gives where it ends and as whom. */
  async function signOn(
    claims,
    { next = "/inbox", from = `/api/auth/sign-in/oidc?next=${next}`, sameBrowser = true } = {},
  ) {
    provider.claims = { name: "Sam", email_verified: true, ...claims };
    const begun = await site.open(from);
    const there = begun.headers.get("location");
    if (!there.startsWith(provider.url)) return { at: there };
    const back = (await fetch(there, { redirect: "manual" })).headers.get("location");
    const done = await site.open(back.replace(PUBLIC, ""), sameBrowser ? { cookie: cookieOf(begun) } : {});
    return { at: done.headers.get("location"), as: (await me({ cookie: cookieOf(done) })).body };
  }
  const refused = (code) => ({
    at: expect.stringMatching(new RegExp(`^/sign-in.*error=${code}`)),
    as: { error: expect.anything() },
  });

  test("says when the provider is down, and works once it is back", async () => {
    expect((await signOn({ email: "sam@staff.example" })).at).toContain("error=unreachable");
    provider.down = false;
    await expect
      .poll(() => signOn({ email: "sam@staff.example" }))
      .toMatchObject({ at: "/inbox", as: { name: "Sam", role: "member" } });
  });

  test("gives an invited address its role, by its link too, and leads only to our pages", async () => {
    await site.api.post("/invites", { role: "auditor", email: "guest@example.org" });
    expect(await signOn({ email: "Guest@example.org" }, { next: "//other.example" })).toMatchObject({
      at: "/",
      as: { role: "auditor" },
    });
    const { url } = (await site.api.post("/invites", { role: "reviewer", email: "okta@example.org" })).body;
    const page = await (await site.open(new URL(url).pathname)).text();
    const from = /href="(\/api\/auth[^"]+)"/.exec(page)[1];
    const unconfirmed = { email: "okta@example.org", email_verified: undefined };
    expect((await signOn(unconfirmed, { from })).as.role).toBe("reviewer");
  });

  test("finds someone who has a password only once they have connected it", async () => {
    expect(await signOn({ email: member.email })).toEqual(refused("account_not_linked"));
    const { value, response } = await site.act("account#connect", {}, member.session);
    const back = (await fetch(value.url, { redirect: "manual" })).headers.get("location");
    const cookie = `${member.session.cookie}; ${cookieOf(response)}`;
    const done = await site.open(back.replace(PUBLIC, ""), { cookie });
    const page = await (await site.open(done.headers.get("location"), member.session)).text();
    expect(page).toContain("You can now sign in with single sign-on");
    expect((await signOn({ email: member.email })).as.id).toBe(member.id);
  });

  test("refuses strangers, unconfirmed addresses, bad ID tokens, another browser and the deactivated", async () => {
    const email = "sam@staff.example";
    expect(await signOn({ email: "stranger@example.org" })).toEqual(refused("signup_disabled"));
    expect(await signOn({ email: admin.email, email_verified: false })).toEqual(refused("signup_disabled"));
    for (const wrong of [{ aud: "another-app" }, { exp: 1 }, { nonce: "another" }])
      expect(await signOn({ email, ...wrong })).toEqual(refused(""));
    expect(await signOn({ email }, { sameBrowser: false })).toEqual(refused("state"));
    provider.wrongKey = true;
    expect(await signOn({ email })).toEqual(refused(""));
    provider.wrongKey = false;
    await change((await signOn({ email })).as, { active: false });
    expect(await signOn({ email })).toEqual(refused("deactivated"));
  });
});

test("an Idempotency-Key makes a request count once, for the person who sent it", async () => {
  const keyed = (key) => ({ headers: { "idempotency-key": key } });
  const start = (client, body) => client.post("/threads", body, keyed("one"));
  expect((await start(member.api, { agent: "none", message: "Once" })).status).toBe(422);
  const answers = await Promise.all(
    [1, 2, 3].map(() => start(member.api, { agent: "test", message: "Once" })),
  );
  answers.push(await start(member.api, { message: "Once", agent: "test" }));
  expect(answers).toEqual(Array(4).fill({ status: 201, body: { id: answers[0].body.id } }));
  expect((await member.api.get("/threads")).body.items.filter(({ title }) => title === "Once")).toHaveLength(
    1,
  );
  expect((await start(member.api, { agent: "test", message: "Other" })).body.error.message).toContain(
    "different request",
  );
  expect((await start(admin.api, { agent: "test", message: "Once" })).body.id).not.toBe(answers[0].body.id);

  const { id, threadId, stepId } = await site.propose(admin.api);
  for (const [path, body] of [
    [`/actions/${id}/decision`, { type: "approve" }],
    [`/threads/${threadId}/forks`, { stepId }],
  ]) {
    const first = await admin.api.post(path, body, keyed(path));
    expect([first.status < 300, await admin.api.post(path, body, keyed(path))]).toEqual([true, first]);
  }
});

test("deep nesting is refused with or without a key, and leaves the action as it was", async () => {
  const { id } = await site.propose(admin.api);
  const body = `{"type":"edit","args":{"amount":${"[".repeat(50_000)}${"]".repeat(50_000)}}}`;
  for (const headers of [{}, { "idempotency-key": "deep" }]) {
    expect((await admin.api.post(`/actions/${id}/decision`, body, { headers })).status).toBe(413);
  }
  expect((await admin.api.get(`/actions/${id}`)).body).toMatchObject({ status: "pending", decisions: [] });
});

test("the command and the API verify the trail and an export, and name an altered entry", async () => {
  const exported = await (await site.open("/api/v1/audit/export", admin.session)).text();
  const altered = exported
    .split("\n")
    .map((line, index) => (index === 3 ? line.replace("example.com", "example.net") : line))
    .join("\n");
  writeFileSync(join(site.cwd, "altered.jsonl"), altered);
  expect(await Promise.all([site.command("verify"), site.command("verify", "altered.jsonl")])).toEqual([
    { code: 0, output: expect.stringMatching(/entries are intact\.\nHead: [\da-f]{64}/) },
    { code: 1, output: "Entry 4 was altered.\n" },
  ]);
  expect((await admin.api.post("/audit/verify", exported)).body.ok).toBe(true);
  expect((await admin.api.post("/audit/verify", altered)).body.problem.seq).toBe(4);
});

test("secrets reach no answer, page, log or backup, even when an error quotes one", async () => {
  const { id, threadId } = await site.propose(admin.api, call("leak"));
  const preview = await admin.api.post(`/actions/${id}/preview`);
  await admin.api.post(`/actions/${id}/decision`, { type: "approve" });
  const broken = (await admin.api.post("/threads", { agent: "broken", message: "Hello" })).body.id;
  const failure = await until("it fails", async () => (await admin.api.get(`/threads/${broken}`)).body.error);
  const outcome = await until("it ends", async () => (await admin.api.get(`/actions/${id}`)).body.outcome);
  for (const text of [preview.body.error.message, failure, outcome])
    expect(text).toContain("Refused key [secret]");

  const hook = (
    await admin.api.post("/webhooks", { url: `${provider.url}/secret-path`, events: ["action.unknown"] })
  ).body;
  const paths = [
    `/chat/${threadId}`,
    `/chat/${broken}`,
    `/timeline/${threadId}`,
    `/receipts/${id}`,
    "/people",
    "/account",
    "/webhooks",
  ];
  const answers = [...paths, "/api/v1/audit/export", `/api/v1/threads/${broken}/checkpoints`];
  const seen = await Promise.all(answers.map(async (path) => (await site.open(path, admin.session)).text()));
  await site.command("backup", "all.backup");
  const backup = gunzipSync(readFileSync(join(site.cwd, "all.backup"))).toString();
  for (const kept of [admin.tokenId, hook.id, "idempotency_keys"]) expect(backup).toContain(kept);
  const secrets = [
    BANK_API_KEY,
    ADMIN_TOKEN,
    CLIENT.secret,
    PASSWORD,
    admin.token,
    hook.secret,
    "secret-path",
  ];
  const places = {
    ...Object.fromEntries(answers.map((path, index) => [path, seen[index]])),
    log: site.app.stderr,
    backup,
  };
  expect(
    Object.entries(places).flatMap(([place, text]) =>
      secrets.filter((secret) => text.includes(secret)).map((secret) => `${secret} in ${place}`),
    ),
  ).toEqual([]);
});
