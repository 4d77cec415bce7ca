/** `owner` is the member whose thread, action and token the requests name. `other` is another member. */
export const WHO = ["nobody", "owner", "other", "reviewer", "auditor", "admin"];

const OPEN = "200 200 200 200 200 200";
const ANYONE = "401 200 200 200 200 200";
const READERS = "401 200 404 200 200 200";
const AUDITORS = "401 403 403 403 200 200";
const admins = (status = 200) => `401 403 403 403 403 ${status}`;
const steerers = (status = 200) => `401 ${status} 404 403 403 ${status}`;
const deciders = (status = 200) => `401 403 404 ${status} 403 ${status}`;
const page = (statuses) => statuses.replace("401", "307").replaceAll("403", "404");

const T = "/api/v1/threads/[threadId]";
const A = "/api/v1/actions/[actionId]";
const W = "/api/v1/webhooks/[webhookId]";

const hello = () => ({ agent: "test", message: "Hello" });
const hook = ({ hookUrl }) => ({ url: hookUrl, events: ["action.unknown"] });
const approve = () => ({ type: "approve" });

/**
 * Every way in: what each of WHO is answered, the input, and what a success uses up. A 409 or a 422 comes after
 * the check of who asks. A server action's input also has the ids of all the things.
 */
// biome-ignore format: a table
export const ACCESS = {
  "PAGE /": ["307 307 307 307 307 307"],
  "PAGE /sign-in": ["200 307 307 307 307 307"],
  "PAGE /invite/[token]": [OPEN],
  "PAGE /reset/[token]": [OPEN],
  "PAGE /account": [page(ANYONE)],
  "PAGE /agents": [page(ANYONE)],
  "PAGE /agents/[agent]": [page(ANYONE)],
  "PAGE /audit": [page(AUDITORS)],
  "PAGE /chat": [page(ANYONE)],
  "PAGE /chat/[threadId]": [page(READERS)],
  "PAGE /inbox": [page(ANYONE)],
  "PAGE /inbox/[actionId]": [page(READERS)],
  "PAGE /insights": ["307 404 404 200 200 200"],
  "PAGE /memory": [page(ANYONE)],
  "PAGE /people": [page(AUDITORS)],
  "PAGE /receipts/[actionId]": [page(READERS)],
  "PAGE /threads": [page(ANYONE)],
  "PAGE /timeline/[threadId]": [page(READERS)],
  "PAGE /timeline/[threadId]/compare/[otherId]": [page(READERS)],
  "PAGE /webhooks": [page(AUDITORS)],

  "GET /api/health": [OPEN],
  "GET /api/metrics": ["401 401 401 401 401 401"],
  "GET /api/auth/sign-in/oidc": ["404 404 404 404 404 404"],
  "GET /api/auth/callback/oidc": ["404 404 404 404 404 404"],
  "GET /api/mcp/callback": [admins(303)],
  ...Object.fromEntries(["GET", "POST", "PUT", "PATCH", "DELETE"].map((method) => [`${method} /api/[[...rest]]`, ["404 404 404 404 404 404"]])),
  "GET /api/v1/openapi.json": [OPEN],
  "GET /api/v1/me": [ANYONE],
  "GET /api/v1/events": [ANYONE],
  "GET /api/v1/agents": [ANYONE],
  "GET /api/v1/agents/[agent]": [ANYONE],
  "GET /api/v1/threads": [ANYONE, () => ({ scope: "all" })],
  "POST /api/v1/threads": ["401 201 201 201 403 201", hello],
  [`GET ${T}`]: [READERS],
  [`PATCH ${T}`]: [steerers(), () => ({ title: "Renamed" }), "thread"],
  [`DELETE ${T}`]: [steerers(), undefined, "thread"],
  [`POST ${T}/messages`]: [steerers(409), hello],
  [`POST ${T}/stop`]: [steerers(202), undefined, "thread"],
  [`POST ${T}/retry`]: [steerers(409)],
  [`POST ${T}/forks`]: ["401 201 404 201 403 201", ({ stepId }) => ({ stepId })],
  [`GET ${T}/steps`]: [READERS],
  [`GET ${T}/steps/latest`]: [READERS],
  [`GET ${T}/usage`]: [READERS],
  [`GET ${T}/file`]: [READERS, () => ({ path: "/note.txt" })],
  [`GET ${T}/export`]: [READERS],
  [`GET ${T}/state`]: [READERS],
  [`GET ${T}/checkpoints`]: [READERS],
  [`GET ${T}/effects`]: [READERS],
  [`GET ${T}/family`]: [READERS],
  [`GET ${T}/compare/[otherId]`]: [READERS],
  "GET /api/v1/actions": [ANYONE],
  "GET /api/v1/queue": [ANYONE],
  "GET /api/v1/alerts": [ANYONE],
  [`GET ${A}`]: [READERS],
  [`GET ${A}/receipt`]: [READERS],
  [`POST ${A}/decision`]: [deciders(), approve, "thread"],
  [`POST ${A}/forecast`]: [deciders(), () => ({ args: { amount: 2 } })],
  [`POST ${A}/resolution`]: [deciders(409), () => ({ outcome: "retry" })],
  [`POST ${A}/preview`]: ["401 403 404 200 200 200"],
  [`POST ${A}/presence`]: [READERS, () => ({ state: "left" })],
  "GET /api/v1/views/shell": [ANYONE],
  "GET /api/v1/views/queue": [ANYONE],
  "GET /api/v1/views/facets": [ANYONE],
  "GET /api/v1/views/bulk": [ANYONE, ({ actionId }) => ({ actionIds: actionId })],
  "GET /api/v1/views/card/[actionId]": [READERS],
  "GET /api/v1/views/chat/[threadId]": [READERS],
  "GET /api/v1/views/timeline/[threadId]": [READERS],
  "GET /api/v1/audit": [AUDITORS],
  "GET /api/v1/audit/export": [AUDITORS],
  "GET /api/v1/audit/verify": [AUDITORS],
  "POST /api/v1/audit/verify": ["401 403 403 403 422 422"],
  "GET /api/v1/insights": ["401 403 403 200 200 200"],
  "GET /api/v1/memories": [ANYONE],
  "DELETE /api/v1/memories/[memoryId]": ["401 200 404 404 404 404", undefined, "memory"],
  "GET /api/v1/people": [AUDITORS],
  "PATCH /api/v1/people/[personId]": [admins(), () => ({ role: "member" })],
  "POST /api/v1/people/[personId]/password-resets": [admins(201)],
  "GET /api/v1/invites": [AUDITORS],
  "POST /api/v1/invites": [admins(201), () => ({ role: "admin" })],
  "DELETE /api/v1/invites/[inviteId]": [admins(), undefined, "invite"],
  "GET /api/v1/tokens": [AUDITORS, () => ({ scope: "all" })],
  "DELETE /api/v1/tokens/[tokenId]": ["401 200 404 404 404 200", undefined, "token"],
  "GET /api/v1/webhooks": [AUDITORS],
  "POST /api/v1/webhooks": [admins(201), hook],
  [`DELETE ${W}`]: [admins(), undefined, "webhook"],
  [`POST ${W}/test`]: [admins(202)],
  [`POST ${W}/retry`]: [admins(202)],

  "ACTION (account)#enter": ["422 422 422 422 422 422"],
  "ACTION (account)#join": ["404 404 404 404 404 404", () => ({ name: "A", email: "a@example.com", password: "12345678" })],
  "ACTION (account)#reset": ["404 404 404 404 404 404", () => ({ password: "12345678" })],
  "ACTION (app)#decide": [deciders(), () => ({ decision: approve() }), "thread"],
  "ACTION (app)#resolve": [deciders(409), () => ({ outcome: "retry" })],
  "ACTION account#newToken": [ANYONE, () => ({ name: "Another" })],
  "ACTION account#revoke": ["401 200 404 404 404 200", undefined, "token"],
  "ACTION account#newPassword": ["401 422 422 422 422 422"],
  "ACTION account#connect": ["401 404 404 404 404 404"],
  "ACTION account#disconnect": ["401 404 404 404 404 404"],
  "ACTION agents#signIn": [admins(404), () => ({ server: "none" })],
  "ACTION agents#signOut": [admins(404), () => ({ server: "none" })],
  "ACTION chat#create": ["401 200 200 200 403 200", hello],
  "ACTION chat#send": [steerers(409), hello],
  "ACTION chat#stop": [steerers(), undefined, "thread"],
  "ACTION chat#retry": [steerers(409)],
  "ACTION inbox#decideMany": ["401 403 403 200 403 200", () => ({ type: "approve", items: [] })],
  "ACTION people#invite": [admins(), () => ({ role: "admin" })],
  "ACTION people#withdraw": [admins(), undefined, "invite"],
  "ACTION people#update": [admins(), () => ({ role: "member" })],
  "ACTION people#resetLink": [admins()],
  "ACTION memory#forget": ["401 200 404 404 404 404", undefined, "memory"],
  "ACTION threads#fork": ["401 200 404 200 403 200"],
  "ACTION threads#rename": [steerers(), () => ({ title: "Renamed" }), "thread"],
  "ACTION threads#remove": [steerers(), undefined, "thread"],
  "ACTION webhooks#addHook": [admins(), hook],
  "ACTION webhooks#sendTest": [admins()],
  "ACTION webhooks#retryNow": [admins()],
  "ACTION webhooks#removeHook": [admins(), undefined, "webhook"],
  // Last, since it ends everyone's session.
  "ACTION (app)#leave": [OPEN],
};
