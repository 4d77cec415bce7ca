"use server";

import { headers } from "next/headers";
import { serverAction, setCookies, signIn } from "@/app/_server/server-action";
import { AppError } from "@/lib/domain/errors";
import { createToken, revokeToken } from "@/lib/server/tokens";
import { disconnectIdentity } from "@/lib/server/users/identities";
import { changePassword } from "@/lib/server/users/passwords";
import { bearerToken } from "@/lib/server/users/sessions";
import { beginConnecting } from "@/lib/server/users/single-sign-on";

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

export const connect = serverAction(async (actor) => {
  const { url, cookies } = await beginConnecting(actor, await headers());
  await setCookies(cookies);
  return { url };
});

export const disconnect = serverAction(disconnectIdentity);
