// What the docs say of one action, written without any of the ledger's code.

const HOUR = 3_600_000;

export const RULES = [
  { when: ({ args }) => args.amount > 10, expiresIn: "4h", description: ({ args }) => `Pay ${args.amount}` },
  { when: ({ args }) => args.amount > 1_000, approvals: 2 },
  { when: ({ args }) => args.amount > 5_000, reviewers: ["admin"], selfApproval: false, expiresIn: "1h" },
];

/** `RULES` by hand. */
export function termsFor(amount) {
  const approvals = amount > 1_000 ? 2 : amount > 10 ? 1 : 0;
  return {
    approvals,
    strict: amount > 5_000,
    lasts: amount > 5_000 ? HOUR : amount > 10 ? 4 * HOUR : Infinity,
  };
}

/** A method for a person's command says whether it is accepted. */
export class ActionModel {
  revision = 1;
  signers = new Set();
  attempts = [];

  constructor(amount, asker, now) {
    Object.assign(this, { amount, asker, terms: termsFor(amount) });
    this.deadline = now + this.terms.lasts;
    this.status = this.terms.approvals === 0 ? "approved" : "pending";
  }

  #mayDecide(person) {
    return person.role === "admin" || (person.role === "reviewer" && !this.terms.strict);
  }

  maySign(person) {
    return this.#mayDecide(person) && !(this.terms.strict && person.id === this.asker.id);
  }

  #isOpen(revision, now) {
    return this.status === "pending" && revision === this.revision && now < this.deadline;
  }

  #becomes(amount, now) {
    const terms = termsFor(amount);
    if (terms.approvals > 0)
      this.terms = { ...terms, approvals: Math.max(terms.approvals, this.terms.approvals) };
    this.deadline = Math.min(this.deadline, now + terms.lasts);
    Object.assign(this, { amount, revision: this.revision + 1, signers: new Set() });
  }

  #sign(person) {
    this.signers.add(person);
    if (this.signers.size >= this.terms.approvals) this.status = "approved";
    return true;
  }

  approve(person, revision, now) {
    return (
      this.#isOpen(revision, now) && this.maySign(person) && !this.signers.has(person) && this.#sign(person)
    );
  }

  edit(person, revision, now, amount) {
    if (amount === this.amount) return this.approve(person, revision, now);
    if (!this.#isOpen(revision, now) || !this.maySign(person)) return false;
    this.#becomes(amount, now);
    return !this.maySign(person) || this.#sign(person);
  }

  reject(person, revision, now) {
    if (!this.#isOpen(revision, now) || !this.#mayDecide(person)) return false;
    this.status = "rejected";
    return true;
  }

  resolve(person, attempt, now, outcome) {
    if (this.status !== "unknown" || attempt !== this.attempts.length || !this.#mayDecide(person))
      return false;
    if (outcome === "retry")
      return now < this.deadline && this.maySign(person) && !this.signers.has(person) && this.#sign(person);
    this.status = outcome;
    return true;
  }

  /** A deploy has changed what the tool's schema makes of the arguments. */
  revise(amount, now) {
    if (this.status !== "approved" || amount === this.amount) return;
    this.#becomes(amount, now);
    if (this.attempts.length > 0) this.status = "unknown";
    else if (this.terms.approvals > 0) this.status = "pending";
  }

  expire(now) {
    if (now < this.deadline || !["pending", "approved"].includes(this.status)) return;
    this.status = this.attempts.length > 0 ? "unknown" : "expired";
  }

  /** Says whether the tool may be entered. */
  claim(claimId, amount, now) {
    if (amount !== this.amount) return false;
    if (this.status === "approved") this.expire(now);
    if (this.status === "approved") {
      this.attempts.push({ late: false });
      this.signers = new Set();
    } else if (this.status !== "paused") return false;
    Object.assign(this.attempts.at(-1), { claimId, status: "running" });
    this.status = "running";
    return true;
  }

  report(claimId, status) {
    const attempt = this.attempts.find((one) => one.claimId === claimId);
    if (attempt?.status === "running") attempt.status = this.status = status;
    else if (attempt?.status === "unknown" && !attempt.late && ["succeeded", "failed"].includes(status)) {
      Object.assign(attempt, { status, late: true });
      const isOpen = this.status === "unknown" || (this.status === "approved" && status === "succeeded");
      if (isOpen && attempt === this.attempts.at(-1)) this.status = status;
    }
  }

  abandon() {
    if (this.status === "running") this.attempts.at(-1).status = this.status = "unknown";
  }

  cancel() {
    if (this.status === "approved" && this.attempts.length > 0) this.status = "unknown";
    if (this.status === "paused") this.attempts.at(-1).status = "cancelled";
    if (["pending", "approved", "paused"].includes(this.status)) this.status = "cancelled";
  }
}
