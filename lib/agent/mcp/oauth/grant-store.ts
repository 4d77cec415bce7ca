import type {
  OAuthDiscoveryState,
  StoredOAuthClientInformation,
  StoredOAuthTokens,
} from "@modelcontextprotocol/client";
import { fromJsonText, toJsonText } from "@/lib/domain/json";
import { db } from "@/lib/infra/database";
import { seal, unseal } from "@/lib/infra/seal";

const RENEWAL_LEASE_MS = 30_000;

/** All that OAuth has settled about one server. It is filled in as the sign-in goes on. */
export type Grant = {
  discovery?: OAuthDiscoveryState;
  resource?: string;
  client?: StoredOAuthClientInformation;
  tokens?: StoredOAuthTokens;
  /** A sign-in that a person has begun. */
  attempt?: { state: string; redirectUrl: string; expiresAt: number; verifier?: string };
};

export async function readGrant(key: string): Promise<Grant | undefined> {
  const row = await db().mcpGrant.findUnique({ where: { key } });
  const text = row && unseal(row.sealed, key);
  return text ? fromJsonText<Grant>(text) : undefined;
}

export async function writeGrant(key: string, grant: Grant): Promise<void> {
  const fields = { sealed: seal(toJsonText(grant), key), renewingAt: null };
  await db().mcpGrant.upsert({ where: { key }, create: { key, ...fields }, update: fields });
}

/** Says whether there was one. */
export async function deleteGrant(key: string): Promise<boolean> {
  return (await db().mcpGrant.deleteMany({ where: { key } })).count > 0;
}

/**
 * Lets one process at a time renew a grant: a refresh token that is used twice may be revoked for good.
 * Returns false if another is at it. A grant that is deleted or replaced meanwhile stays so.
 */
export async function renewGrant(key: string, renew: (grant: Grant) => Promise<Grant>): Promise<boolean> {
  const renewingAt = new Date();
  const isFree = [{ renewingAt: null }, { renewingAt: { lt: new Date(Date.now() - RENEWAL_LEASE_MS) } }];
  const claimed = await db().mcpGrant.updateMany({ where: { key, OR: isFree }, data: { renewingAt } });
  if (claimed.count === 0) return false;
  let sealed: string | undefined;
  try {
    sealed = seal(toJsonText(await renew((await readGrant(key)) ?? {})), key);
  } finally {
    await db().mcpGrant.updateMany({ where: { key, renewingAt }, data: { sealed, renewingAt: null } });
  }
  return true;
}
