import { parseSetCookieHeader } from "better-auth/cookies";
import { cookies, headers } from "next/headers";
import { type Credentials, closeSession, openSession } from "@/lib/server/users/sessions";

async function setCookies(lines: string[]): Promise<void> {
  const jar = await cookies();
  for (const [name, cookie] of lines.flatMap((line) => [...parseSetCookieHeader(line)])) {
    jar.set(name, decodeURIComponent(cookie.value), {
      httpOnly: true,
      path: cookie.path,
      secure: cookie.secure,
      sameSite: cookie.samesite,
      maxAge: cookie["max-age"],
    });
  }
}

export async function signIn(credentials: Credentials): Promise<void> {
  await setCookies(await openSession(await headers(), credentials));
}

export async function signOut(): Promise<void> {
  await setCookies(await closeSession(await headers()));
}
