import type { AuditVerdict } from "@/lib/domain/audit";
import { sha256 } from "@/lib/infra/hash";

export type Link = { seq: number; hash: string; body: string };

export function follows(previousHash: string, { hash, body }: Link): boolean {
  return sha256(`${previousHash}\n${body}`) === hash;
}

/** Walks a chain from its first entry, for the database and for an export alike. */
export class ChainCheck {
  count = 0;
  head = "";
  #awaited: string | undefined;

  /** `knownHead` is the head of an earlier check, which must still be in the chain. */
  constructor(knownHead?: string) {
    this.#awaited = knownHead;
  }

  /** Gives a verdict if the chain breaks at this entry. */
  add(link: Link, isConsistent = true): AuditVerdict | undefined {
    if (link.seq > this.count + 1) return this.broken("is missing");
    if (link.seq <= this.count || !isConsistent || !follows(this.head, link))
      return this.broken("was altered");
    this.count = link.seq;
    this.head = link.hash;
    if (link.hash === this.#awaited) this.#awaited = undefined;
  }

  broken(how: string, seq = this.count + 1): AuditVerdict {
    return {
      ok: false,
      count: this.count,
      head: this.head,
      problem: { seq, message: `Entry ${seq} ${how}.` },
    };
  }

  finish(): AuditVerdict {
    if (!this.#awaited) return { ok: true, count: this.count, head: this.head };
    return this.broken("is missing, or the trail was rewritten: no entry has the head that you gave");
  }
}
