import type { Metadata } from "next";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/or-not-found";
import { pageActor } from "@/app/_server/page-actor";
import { InviteForm } from "@/components/people/invite-form";
import { PeopleList } from "@/components/people/people-list";
import { PageBody } from "@/components/ui/page-body";
import { PageHeader } from "@/components/ui/page-header";
import { can } from "@/lib/domain/people";
import { listPeople } from "@/lib/server/users/list-people";
import { invite } from "./actions";

export const metadata: Metadata = { title: "People" };

export default async function PeoplePage(): Promise<ReactNode> {
  const actor = await pageActor();
  const people = await orNotFound(listPeople(actor));
  return (
    <>
      <PageHeader title="People" />
      <PageBody label="People">
        {can(actor, "managePeople") && <InviteForm invite={invite} />}
        <PeopleList people={people} />
      </PageBody>
    </>
  );
}
