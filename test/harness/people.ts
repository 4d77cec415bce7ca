import { db } from "@/lib/infra/database";

const person = (id, role) => ({ id, name: id, email: `${id}@example.com`, role });

export const member = person("member", "member");
export const otherMember = person("other-member", "member");
export const reviewer = person("reviewer", "reviewer");
export const otherReviewer = person("other-reviewer", "reviewer");
export const auditor = person("auditor", "auditor");
export const admin = person("admin", "admin");

export async function addPeople() {
  const data = [member, otherMember, reviewer, otherReviewer, auditor, admin];
  await db().user.createMany({ data, skipDuplicates: true });
}
