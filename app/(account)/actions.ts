"use server";

import { publicAction, signIn } from "@/app/_server/server-action";
import { acceptInvite } from "@/lib/server/users/invites";
import { resetPassword } from "@/lib/server/users/passwords";

export const enter = publicAction(signIn);

export const join = publicAction(async (input: Parameters<typeof acceptInvite>[0]) => {
  const { email } = await acceptInvite(input);
  await signIn({ email, password: input.password });
});

export const reset = publicAction(async (input: Parameters<typeof resetPassword>[0]) => {
  const { email } = await resetPassword(input);
  await signIn({ email, password: input.password });
});
