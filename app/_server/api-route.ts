import { AppError } from "@/lib/domain/errors";
import { isRecord, nestsDeeperThan } from "@/lib/domain/json";
import { LIMITS } from "@/lib/domain/limits";
import { pageOf } from "@/lib/domain/page";
import type { Actor } from "@/lib/domain/people";
import { settings } from "@/lib/infra/settings";
import { oncePerKey } from "@/lib/server/once-per-key";
import { bearerToken, resolveActor } from "@/lib/server/users/sessions";
import { readJsonBody } from "./read-json-body";
import { errorResponse, json } from "./responses";

type Handler = (request: Request, context: { params: Promise<Record<string, string>> }) => Promise<Response>;

function isFromOurPages({ headers }: Request): boolean {
  const origin = headers.get("origin");
  const ours = settings.get().origin;
  // Behind TLS, a plain page on the same host is not ours.
  const scheme = ours.startsWith("https:") ? /^https:\/\// : /^https?:\/\//;
  return origin === ours || origin?.replace(scheme, "") === headers.get("host");
}

async function authenticate(request: Request): Promise<Actor> {
  const actor = await resolveActor(request.headers);
  if (!actor) throw new AppError("unauthenticated", "Send a valid token as Authorization: Bearer <token>.");
  if (request.method !== "GET" && !bearerToken(request.headers) && !isFromOurPages(request)) {
    throw new AppError("forbidden", "A session cookie changes nothing from another origin. Use a token.");
  }
  return actor;
}

/** An empty parameter counts as absent. */
export function queryOf(request: Request): Record<string, string> {
  const given = [...new URL(request.url).searchParams].filter(([, value]) => value !== "");
  const query = Object.fromEntries(given);
  // Using only one of the values would hide, from `status=pending&status=unknown`, all that is pending.
  const [repeated] = given.find(([name, value]) => query[name] !== value) ?? [];
  if (repeated === undefined) return query;
  throw new AppError(
    "invalid",
    `Give ${repeated} once. Where it takes several values, put commas between them.`,
  );
}

/** A route for signed-in people that makes its own response. */
export function rawRoute(
  respond: (actor: Actor, request: Request, params: Record<string, string>) => Promise<Response>,
): Handler {
  return async (request, { params }) => {
    try {
      return await respond(await authenticate(request), request, await params);
    } catch (error) {
      return errorResponse(error);
    }
  };
}

/** The same for bodies that differ only in spacing or in the order of keys. */
function canonicalText(body: object): string {
  if (nestsDeeperThan(body, LIMITS.nestingLevels + 1)) {
    throw new AppError("too_large", `Nest at most ${LIMITS.nestingLevels} levels deep.`);
  }
  return JSON.stringify(body, (_key, value) =>
    isRecord(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value,
  );
}

/** Serves an operation. Its input, which it checks itself, is the query or body with the path's parameters. */
export function apiRoute<Input>(
  operation: (actor: Actor, input: Input) => Promise<unknown>,
  status = 200,
): Handler {
  return rawRoute(async (actor, request, params) => {
    const given = request.method === "GET" ? queryOf(request) : await readJsonBody(request);
    const work = async (): Promise<unknown> =>
      (await operation(actor, { ...given, ...params } as Input)) ?? {};
    const key = request.method === "POST" ? request.headers.get("idempotency-key") : null;
    if (key === null) return json(await work(), status);
    const content = `${new URL(request.url).pathname} ${canonicalText(given)}`;
    const { value, replayed } = await oncePerKey(actor, { key, content }, work);
    const response = json(value, status);
    if (replayed) response.headers.set("idempotent-replayed", "true");
    return response;
  });
}

/** Serves, in pages, an operation that gives a whole list. */
export function listRoute<Input>(operation: (actor: Actor, input: Input) => Promise<unknown[]>): Handler {
  return apiRoute(async (actor, input: Input) => pageOf(await operation(actor, input), input));
}
