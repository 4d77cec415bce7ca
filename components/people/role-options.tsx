import type { ReactNode } from "react";
import { ROLES } from "@/lib/domain/people";
import { humanize } from "@/lib/domain/text";

export function RoleOptions(): ReactNode {
  return ROLES.map((role) => (
    <option key={role} value={role}>
      {humanize(role)}
    </option>
  ));
}
