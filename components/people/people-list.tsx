import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Badge } from "@/components/ui/badge";
import type { PersonView } from "@/lib/domain/people";
import { humanize } from "@/lib/domain/text";
import { PersonControls, type PersonOperations } from "./person-controls";

type Props = { people: PersonView[]; myId: string; operations?: PersonOperations };

export function PeopleList({ people, myId, operations }: Props): ReactNode {
  return (
    <ul aria-label="Accounts" className="divide-y rounded-lg border">
      {people.map((person) => (
        <li key={person.id} className="flex flex-wrap items-center gap-2 px-4 py-2.5">
          <div className="min-w-48 flex-1 wrap-anywhere">
            <p className="flex items-center gap-2 font-medium">
              <bdi>
                <VisibleText text={person.name} />
              </bdi>
              {person.id === myId && <Badge tone="accent">You</Badge>}
              {!person.active && <Badge>Deactivated</Badge>}
            </p>
            <p className="text-muted">{person.email}</p>
          </div>
          {operations ? (
            <PersonControls person={person} isMe={person.id === myId} {...operations} />
          ) : (
            <Badge>{humanize(person.role)}</Badge>
          )}
        </li>
      ))}
    </ul>
  );
}
