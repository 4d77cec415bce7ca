import { isAppError, StartupError } from "@/lib/domain/errors";
import { db } from "@/lib/infra/database";
import { readSettings } from "@/lib/infra/settings";
import { issuePasswordReset } from "@/lib/server/users/passwords";
import { TOKEN_ADMIN } from "@/lib/server/users/people";
import type { Closers } from "../closers";
import { visitDatabase } from "../open-database";

async function whoThereIs(): Promise<string> {
  const admins = await db().user.findMany({
    where: { role: "admin", deactivatedAt: null, id: { not: TOKEN_ADMIN.id } },
  });
  if (admins.length === 0)
    return "There is no admin yet: `countersign start` prints a link that creates one.";
  return `The admins are: ${admins.map(({ email }) => email).join(", ")}.`;
}

export async function resetPassword({ email }: { email?: string }, closers: Closers): Promise<void> {
  const settings = readSettings(process.env);
  await visitDatabase(settings, closers);
  const person = email && (await db().user.findUnique({ where: { email: email.trim().toLowerCase() } }));
  if (!person) {
    const cause = email ? `Nobody has the address ${email}.` : "Give an email address.";
    throw new StartupError(`${cause} ${await whoThereIs()}`);
  }
  const host = ["0.0.0.0", "::"].includes(settings.host) ? "localhost" : settings.host;
  const origin = settings.publicUrl ?? `http://${host.includes(":") ? `[${host}]` : host}:${settings.port}`;
  const { url } = await issuePasswordReset(person.id, origin).catch((error) => {
    throw isAppError(error) ? new StartupError(error.message) : error;
  });
  console.log(`Open this within 24 hours, while Countersign runs, to set the password:\n${url}`);
}
