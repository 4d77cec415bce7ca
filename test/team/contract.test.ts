import { readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { call, plan } from "../harness/plan-model";
import { until } from "../harness/until";
import { startReceiver } from "./receiver";
import { ADMIN_TOKEN, serve } from "./served";

/**
 * What release 1 answered to each request below. It was written by running this file in a checkout of that
 * release with RECORD_CONTRACT set, and must not be edited. Who may ask what is in `access-table.ts`.
 */
const RECORD = new URL("release-1.txt", import.meta.url);

const HEADERS =
  /^(content-(type|disposition|security-policy)|cache-control|x-(content|accel)-.*|www-.*|idempotent-.*|allow|location)$/;

let site;
let receiver;
const ids = { agent: "test" };
const seen = {};

/** Each path in a value with its type. The items of a list share their paths. */
function shapeOf(value, path = "") {
  if (value === null || typeof value !== "object") return [`${path}:${value === null ? null : typeof value}`];
  if (Array.isArray(value)) return [`${path}[]`, ...value.flatMap((item) => shapeOf(item, `${path}[]`))];
  const inner = Object.entries(value).flatMap(([key, each]) => shapeOf(each, `${path}.${key}`));
  return inner.length > 0 ? inner : [`${path}{}`];
}

/** Notes the status, headers and shape of the answer under the request's text, whose third word is a label. */
async function ask(request, body, headers = { authorization: `Bearer ${ADMIN_TOKEN}` }) {
  const [method, target] = request.split(" ");
  const response = await site.open(
    `/api/v1${target.replace(/\{(\w+)\}/g, (_, name) => ids[name])}`,
    headers,
    {
      method,
      body: typeof body === "object" ? JSON.stringify(body) : body,
    },
  );
  const type = response.headers.get("content-type");
  let text = "";
  for await (const chunk of response.body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += chunk;
    if (type === "text/event-stream" && text.includes("resync")) break;
  }
  const isJson = /^application\/json\b/.test(type) && text !== "";
  const value = isJson ? JSON.parse(text) : text;
  const facts = [...response.headers]
    .filter(([name]) => HEADERS.test(name))
    .map(([name, given]) => `${name}=${given.replace(/(?<=UTF-8'').*(?=\.)/, "").replaceAll(" ", "")}`);
  if (value.error?.code) facts.push(`code=${value.error.code}`);
  if (type === "text/event-stream") facts.push(...text.replaceAll(" ", "").match(/retry.*|.*resync.*/g));
  else if (type?.includes("jsonl")) facts.push(...shapeOf(JSON.parse(text.split("\n")[0])));
  else if (type?.includes("csv")) facts.push(text.trim().split(/\r?\n/)[0].replaceAll(" ", ""));
  else if (!isJson) facts.push(text === "" ? "empty" : "text");
  else if (!target.includes("openapi")) facts.push(...shapeOf(value));
  seen[request] = [String(response.status), ...new Set(facts)];
  return value;
}

async function askAll(...requests) {
  for (const request of requests) await ask(request);
}

const becomes = (status, id = ids.threadId) =>
  until(`it is ${status}`, async () => (await site.api.get(`/threads/${id}`)).body.status === status);

const [T, A, W] = ["/threads/{threadId}", "/actions/{actionId}", "/webhooks/{webhookId}"];
const signed = (headers) => ({ authorization: `Bearer ${ADMIN_TOKEN}`, ...headers });

async function threadsAndActions() {
  const write = (file_path) => call("write_file", { file_path, content: "Noted" });
  const message = plan(write("/note.txt"), write("/memories/notes.md"), call("pay", { amount: 5 }));
  const attachments = [{ name: "a.txt", data: "YQ==" }];
  ids.threadId = (await ask("POST /threads", { agent: "test", message, attachments })).id;
  await becomes("waiting");
  ids.actionId = (await ask("GET /actions?status=pending,unknown")).items[0].id;
  await askAll(`GET ${A} pending`, "GET /queue", "GET /alerts", `POST ${A}/preview`, `POST ${T}/retry early`);
  await ask(`POST ${A}/presence`, { state: "left" });
  await ask(`POST ${T}/messages early`, { message: "Hello" });
  await ask(`POST ${A}/decision unknown-field`, { type: "approve", args: {} });
  await ask(`POST ${A}/decision`, { type: "edit", args: { amount: 4 }, message: "Less" });
  await becomes("idle");
  await ask(`POST ${A}/resolution`, { outcome: "retry" });
  const stepId = (await ask(`GET ${T}/steps`)).items[0].id;
  ids.otherId = (await ask(`POST ${T}/forks`, { stepId })).id;
  await becomes("waiting", ids.otherId);
  const reads =
    "steps?limit=1 steps/latest usage state checkpoints effects family compare/{otherId} export export?format=markdown file?path=/note.txt file";
  await askAll(...reads.split(" ").map((path) => `GET ${T}/${path}`));
  await askAll("GET /threads", `GET ${T}`, `GET ${A}`, `GET ${A}/receipt`, "GET /insights");
  await askAll("POST /threads/{otherId}/stop", "POST /threads/{otherId}/retry");
  await until(
    "it settles",
    async () => (await site.api.get(`/threads/${ids.otherId}`)).body.status !== "running",
  );
  ids.memoryId = (await ask("GET /memories")).items[0].id;
  await ask(`PATCH ${T}`, { title: "Renamed" });
  await ask(`POST ${T}/messages`, { message: "Thanks" });
  await becomes("idle");
  await askAll("DELETE /memories/{memoryId}", `DELETE ${T}`, `GET ${T} deleted`);
}

async function team() {
  const person = await site.addPerson("ada", "member");
  Object.assign(ids, { personId: person.id, tokenId: person.tokenId });
  const hello = { agent: "test", message: "Hello" };
  await ask("GET /me cookie", undefined, person.session);
  await ask("POST /threads cookie", hello, { ...person.session, origin: site.url });
  await ask("POST /threads cookie-from-elsewhere", hello, {
    ...person.session,
    origin: "https://example.com",
  });
  await ask("GET /audit as-a-member", undefined, person.session);
  await ask("POST /invites", { role: "member", email: "bo@example.com" });
  ids.inviteId = (await ask("GET /invites")).items[0].id;
  await askAll("GET /people", "GET /tokens?scope=all", "POST /people/{personId}/password-resets");
  await ask("PATCH /people/{personId}", { role: "reviewer" });
  ids.webhookId = (await ask("POST /webhooks", { url: receiver.url, events: ["action.unknown"] })).id;
  await askAll(`POST ${W}/test`, `POST ${W}/retry`);
  await until("it is sent", async () =>
    JSON.stringify(await site.api.get("/webhooks")).includes("delivered"),
  );
  await askAll("GET /webhooks", `DELETE ${W}`, "DELETE /invites/{inviteId}", "DELETE /tokens/{tokenId}");
  await askAll("GET /audit?limit=200", "GET /audit/verify", "GET /audit/export?format=csv");
  await ask("POST /audit/verify", await ask("GET /audit/export"));
}

async function protocol() {
  await askAll("GET /me", "GET /agents", "GET /agents/{agent}", "GET /events", "GET /openapi.json");
  await askAll(
    "GET /nope",
    "POST /threads/x/nope",
    "GET /threads/%00",
    "GET /threads/100%/steps",
    "GET /me/",
  );
  await askAll(
    "PUT /threads",
    "GET /threads/x/stop",
    "POST /openapi.json",
    "HEAD /me",
    "HEAD /threads/x/stop",
  );
  await askAll("OPTIONS /threads", "OPTIONS /threads/x", "OPTIONS /threads/x/stop");
  await askAll("GET /actions?limit=201", "GET /actions?limit=", "GET /actions?order=oldest&order=newest");
  await askAll("GET /actions?stauts=x", "GET /audit/export?tpye=x", "GET /threads/x/steps?limit=0");
  for (const request of [
    "GET /me",
    "POST /threads",
    "GET /events",
    "GET /nope",
    "PUT /me",
    "GET /openapi.json",
  ])
    await ask(`${request} signed-out`, undefined, {});
  const hello = { agent: "test", message: "Hello" };
  await ask("POST /threads?a=1&a=2 unknown-fields", { ...hello, colour: "red" });
  await ask("POST /threads empty", "");
  await ask("POST /threads not-json", "{");
  await ask("POST /threads too-large", { ...hello, message: "x".repeat(9_000_000) });
  const key = signed({ "idempotency-key": "k" });
  const first = await ask("POST /threads key", hello, key);
  expect(await ask("POST /threads key-again", { message: "Hello", agent: "test" }, key)).toEqual(first);
  await ask("POST /threads key-reused", { ...hello, message: "Other" }, key);
  await ask("POST /threads key-empty", hello, signed({ "idempotency-key": "" }));
  await ask("PATCH /threads/x key-ignored", { title: "A" }, key);
}

beforeAll(async () => {
  [site, receiver] = await Promise.all([serve(), startReceiver()]);
  await threadsAndActions();
  await team();
  await protocol();
  const { paths } = await (await site.open("/api/v1/openapi.json")).json();
  for (const [path, methods] of Object.entries(paths))
    for (const [method, { operationId, responses }] of Object.entries(methods))
      seen[`OpenAPI ${method} ${path}`] = [Object.keys(responses)[0], operationId];
  const lines = Object.entries(seen).map(([request, facts]) => `${request} => ${facts.join(" ")}\n`);
  if (process.env.RECORD_CONTRACT) writeFileSync(RECORD, lines.join(""));
});
afterAll(() => Promise.all([site.app.kill(), receiver.close()]));

test("every answer has the status, the headers and all the fields that it had in release 1", () => {
  const lost = readFileSync(RECORD, "utf8")
    .trim()
    .split("\n")
    .flatMap((line) => {
      const [request, facts] = line.split(" => ");
      const missing = facts.split(" ").filter((fact) => !seen[request]?.includes(fact));
      return missing.length > 0 ? `${request} lost ${missing.join(" ")}` : [];
    });
  expect(lost).toEqual([]);
});
