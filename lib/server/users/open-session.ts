import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import { auth } from "./auth";

const credentialsSchema = z.object({ email: z.string().trim().max(320), password: z.string().max(1024) });

export type Credentials = z.input<typeof credentialsSchema>;

/** Signs a person in, and gives the Set-Cookie values of their session. */
export async function openSession(headers: Headers, input: Credentials): Promise<string[]> {
  const body = parseInput(credentialsSchema, input);
  const response = await auth().api.signInEmail({ body, headers, asResponse: true });
  if (response.status >= 500) throw new Error(`Sign-in failed with status ${response.status}`);
  if (!response.ok) throw new AppError("unauthenticated", "That email address and password do not match.");
  return response.headers.getSetCookie();
}
