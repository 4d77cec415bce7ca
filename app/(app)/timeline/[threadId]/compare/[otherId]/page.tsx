import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { orNotFound, pageActor } from "@/app/_server/pages";
import { ComparisonView } from "@/components/forks/comparison-view";
import { buttonClass } from "@/components/ui/button";
import { PageHeader } from "@/components/ui/page-frame";
import { compareThreads } from "@/lib/server/forks/family";

export const metadata: Metadata = { title: "Compare branches" };

type Props = { params: Promise<{ threadId: string; otherId: string }> };

export default async function ComparePage(props: Props): Promise<ReactNode> {
  const params = await props.params;
  const comparison = await orNotFound(compareThreads(await pageActor(), params));
  return (
    <>
      <PageHeader title="Compare branches">
        <Link
          href={`/timeline/${params.threadId}`}
          prefetch={false}
          className={buttonClass({ variant: "ghost", size: "small" })}
        >
          Back to the timeline
        </Link>
      </PageHeader>
      <div className="relative flex-1 overflow-y-auto">
        <ComparisonView first={comparison} />
      </div>
    </>
  );
}
