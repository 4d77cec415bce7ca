import { z } from "zod";
import { AppError, parseInput } from "@/lib/domain/errors";
import { storable } from "@/lib/domain/text";
import { db } from "@/lib/infra/database";
import { auth } from "./auth";
import { limitAttempts } from "./limit-attempts";

const credentialsSchema = z.object({
  email: z.string().trim().toLowerCase().max(320).transform(storable),
  password: z.string().max(1024),
});

export type Credentials = z.input<typeof credentialsSchema>;

/** Signs a person in, and gives the Set-Cookie values of their session. */
export async function openSession(headers: Headers, input: Credentials): Promise<string[]> {
  const body = parseInput(credentialsSchema, input);
  // The web server has reduced this header to the one address that can be believed.
  const cookies = await limitAttempts(body.email, headers.get("x-forwarded-for") ?? "", async () => {
    const response = await auth().api.signInEmail({ body, headers, asResponse: true });
    if (response.status >= 500) throw new Error(`Sign-in failed with status ${response.status}`);
    if (!response.ok) throw new AppError("unauthenticated", "That email address and password do not match.");
    return response.headers.getSetCookie();
  });
  const refused = await db().session.deleteMany({
    where: { user: { email: body.email, deactivatedAt: { not: null } } },
  });
  if (refused.count > 0) throw new AppError("forbidden", "This account is deactivated. Ask an admin.");
  return cookies;
}
