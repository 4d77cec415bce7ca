import { rawRoute } from "@/app/_server/api-route";
import { finishServerSignIn } from "@/lib/server/agents/server-sign-in";

export const GET = rawRoute(async (actor, request) => {
  const { agent, outcome } = await finishServerSignIn(
    actor,
    Object.fromEntries(new URL(request.url).searchParams),
  );
  const page = agent ? `/agents/${encodeURIComponent(agent)}` : "/agents";
  const headers = { location: `${page}?signIn=${outcome}`, "cache-control": "no-store" };
  return new Response(null, { status: 303, headers });
});
