import { headers } from "next/headers";
import { redirect } from "next/navigation";
import { cache } from "react";
import type { Actor } from "@/lib/domain/people";
import { resolveActor } from "@/lib/server/users/sessions";

export const currentActor = cache(async (): Promise<Actor | null> => resolveActor(await headers()));

/** Every page calls this itself: a layout's check does not guard the pages under it. */
export async function pageActor(): Promise<Actor> {
  const actor = await currentActor();
  if (actor) return actor;
  const next = (await headers()).get("x-pathname");
  redirect(next && next !== "/" ? `/sign-in?next=${encodeURIComponent(next)}` : "/sign-in");
}
