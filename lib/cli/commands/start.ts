import { StartupError } from "@/lib/domain/errors";
import { readSettings } from "@/lib/infra/settings";
import { drafts } from "@/lib/server/live/drafts";
import { createFirstAdminInvite, needsFirstAdmin } from "@/lib/server/users/invites";
import type { Closers } from "../closers";
import { launch } from "../launch";
import { untilStopped } from "../until-stopped";
import { bindWebServer } from "../web-server";

export function start({ dev = false }: { dev?: boolean }, closers: Closers): Promise<void> {
  return untilStopped(closers, async () => {
    const settings = readSettings(process.env);
    if (!settings.worker && !settings.databaseUrl) {
      throw new StartupError(
        "No other process can reach the embedded database, so nothing would run: set DATABASE_URL, or unset COUNTERSIGN_WORKER.",
      );
    }
    const web = await bindWebServer(settings.host, settings.port);
    const origin = settings.publicUrl ?? web.url;
    await launch(settings, origin, closers);
    drafts();
    await web.serve(dev, closers);
    const invite = (await needsFirstAdmin()) && (await createFirstAdminInvite());
    const lines = [`Countersign is ready at ${web.url}${origin === web.url ? "" : `, behind ${origin}`}`];
    if (invite) lines.push(`Create the admin account: ${invite.url}`);
    console.log(`\n${lines.join("\n")}\n`);
  });
}
