"use server";

import { headers } from "next/headers";
import { serverAction } from "@/app/_server/server-action";
import { signIn } from "@/app/_server/session";
import { AppError } from "@/lib/domain/errors";
import { createToken } from "@/lib/server/tokens/create-token";
import { revokeToken } from "@/lib/server/tokens/revoke-token";
import { bearerToken } from "@/lib/server/users/resolve-actor";
import { changePassword } from "@/lib/server/users/set-password";

export const newToken = serverAction(async (actor, input: Parameters<typeof createToken>[1]) => {
  // Or a token could outlive its own expiry and revocation.
  if (bearerToken(await headers())) throw new AppError("forbidden", "Sign in to make a token.");
  return createToken(actor, input);
});

export const revoke = serverAction(revokeToken);

export const newPassword = serverAction(async (actor, input: Parameters<typeof changePassword>[1]) => {
  await changePassword(actor, input);
  await signIn({ email: actor.email, password: input.password });
});
