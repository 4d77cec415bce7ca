import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { orNotFound } from "@/app/_server/or-not-found";
import { pageActor } from "@/app/_server/page-actor";
import { InsightsView } from "@/components/insights/insights-view";
import { RefreshSeldom } from "@/components/live/live-provider";
import { buttonClass } from "@/components/ui/button";
import { PageBody } from "@/components/ui/page-body";
import { PageHeader } from "@/components/ui/page-header";
import { PERIODS } from "@/lib/domain/insights";
import { getInsights, getInsightsSchema } from "@/lib/server/insights/get-insights";

export const metadata: Metadata = { title: "Insights" };

export default async function InsightsPage(props: { searchParams: Promise<unknown> }): Promise<ReactNode> {
  const actor = await pageActor();
  const insights = await orNotFound(
    getInsights(actor, getInsightsSchema.safeParse(await props.searchParams).data),
  );
  return (
    <>
      <RefreshSeldom />
      <PageHeader title="Insights">
        {PERIODS.map((days) => (
          <Link
            key={days}
            href={`/insights?days=${days}`}
            prefetch={false}
            aria-current={days === insights.days ? "true" : undefined}
            className={buttonClass({
              variant: days === insights.days ? "secondary" : "ghost",
              size: "small",
            })}
          >
            {days} days
          </Link>
        ))}
      </PageHeader>
      <PageBody label="Insights" wide>
        <InsightsView insights={insights} />
      </PageBody>
    </>
  );
}
