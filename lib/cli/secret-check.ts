import { existsSync } from "node:fs";
import { join } from "node:path";
import { readOrCreateSecret } from "@/lib/infra/data-folder";
import { shortHash } from "@/lib/infra/hash";
import type { Settings } from "@/lib/infra/settings";

/** The same for the same secret. Null if there is none yet. */
export function secretCheck({ secret, dataDir }: Settings): string | null {
  const known = secret ?? (existsSync(join(dataDir, "secret")) ? readOrCreateSecret(dataDir) : undefined);
  return known ? shortHash("secret check", known).slice(0, 8) : null;
}
