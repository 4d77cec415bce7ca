import { auth } from "./auth";

/** Signs a person out, and gives the Set-Cookie values that clear their session. */
export async function closeSession(headers: Headers): Promise<string[]> {
  const response = await auth().api.signOut({ headers, asResponse: true });
  return response.headers.getSetCookie();
}
