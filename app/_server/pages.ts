import { headers } from "next/headers";
import { notFound, redirect } from "next/navigation";
import { cache } from "react";
import { isAppError } from "@/lib/domain/errors";
import { spellInvisible } from "@/lib/domain/invisible-characters";
import type { Actor } from "@/lib/domain/people";
import { getThread } from "@/lib/server/threads/read-threads";
import { resolveActor } from "@/lib/server/users/sessions";

export const currentActor = cache(async (): Promise<Actor | null> => resolveActor(await headers()));

/** Every page calls this itself: a layout's check does not guard the pages under it. */
export async function pageActor(): Promise<Actor> {
  const actor = await currentActor();
  if (actor) return actor;
  const next = (await headers()).get("x-pathname");
  redirect(next && next !== "/" ? `/sign-in?next=${encodeURIComponent(next)}` : "/sign-in");
}

/** Shows the not-found page for what is missing or not the reader's to see. */
export async function orNotFound<T>(reading: Promise<T>): Promise<T> {
  try {
    return await reading;
  } catch (error) {
    if (isAppError(error) && (error.code === "not_found" || error.code === "forbidden")) notFound();
    throw error;
  }
}

export type ThreadPageProps = {
  params: Promise<{ threadId: string }>;
  searchParams: Promise<{ before?: string; step?: string }>;
};

/** It is for the page to say that a thread is missing: thrown from here, that reaches the browser as an error. */
export async function threadTitle({ params }: ThreadPageProps): Promise<string> {
  const actor = await currentActor();
  const thread = actor && (await getThread(actor, await params).catch(() => null));
  return thread ? spellInvisible(thread.title) : "Thread";
}
