import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Badge } from "@/components/ui/badge";
import type { Actor } from "@/lib/domain/people";
import { humanize } from "@/lib/domain/text";

export function PeopleList({ people }: { people: Actor[] }): ReactNode {
  return (
    <ul className="divide-y rounded-lg border">
      {people.map(({ id, name, email, role }) => (
        <li key={id} className="flex items-center justify-between gap-3 px-4 py-2.5">
          <div className="min-w-0 wrap-anywhere">
            <p className="font-medium">
              <VisibleText text={name} />
            </p>
            <p className="text-muted">{email}</p>
          </div>
          <Badge>{humanize(role)}</Badge>
        </li>
      ))}
    </ul>
  );
}
