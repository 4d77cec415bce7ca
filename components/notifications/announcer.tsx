import { useQuery } from "@tanstack/react-query";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useState } from "react";
import { queries } from "@/components/live/queries";
import { ALERT_TITLES, type Alert } from "@/lib/domain/alert";
import { spellInvisible } from "@/lib/domain/invisible-characters";

const MOST_AT_ONCE = 3;

/** Gives what each reading has that is news. The first reading is only the starting point. */
function newsFilter(): (alerts: Alert[]) => Alert[] {
  let known: Set<string> | undefined;
  let startedAt = 0;
  return (alerts) => {
    const before = known;
    known = new Set(alerts.map(({ key }) => key));
    if (!before) {
      startedAt = Math.max(0, ...alerts.map(({ createdAt }) => Date.parse(createdAt)));
      return [];
    }
    // A long backlog is read from its newest end, so old actions come into view as others are decided.
    return alerts.filter(
      ({ key, event, createdAt }) =>
        !before.has(key) && (event !== "action.pending" || Date.parse(createdAt) > startedAt),
    );
  };
}

/** Tabs give one occasion the same tag, so the browser shows it once. A click opens the card and no more. */
function announce(news: Alert[], open: (path: string) => void): void {
  function show(title: string, { summary, key }: Alert, path: string): void {
    const notification = new Notification(title, { body: spellInvisible(summary), tag: key });
    notification.onclick = () => {
      window.focus();
      open(path);
      notification.close();
    };
  }
  const [first] = news;
  if (first && news.length > MOST_AT_ONCE) show(`${news.length} actions need you`, first, "/inbox");
  else for (const alert of news) show(ALERT_TITLES[alert.event], alert, `/inbox/${alert.actionId}`);
}

export default function Announcer(): ReactNode {
  const router = useRouter();
  const { data } = useQuery(queries.alerts());
  const [newsOf] = useState(newsFilter);
  useEffect(() => {
    const news = data ? newsOf(data.items) : [];
    const isLooking = document.hasFocus() && location.pathname.startsWith("/inbox");
    if (!isLooking) announce(news, router.push);
  }, [data, newsOf, router]);
  return null;
}
