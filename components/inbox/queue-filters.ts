import { useSearchParams } from "next/navigation";
import type { QueueView } from "@/lib/domain/review";

const NARROWING = ["agent", "tool", "status", "q"] as const;

export type QueueFilters = Record<(typeof NARROWING)[number], string> & {
  view: QueueView;
  narrowed: boolean;
  /** The filters as a query string, with its question mark, or "". */
  search: string;
};

/** The URL is the only place that filters are kept. */
export function useQueueFilters(): QueueFilters {
  const params = useSearchParams();
  const view = params.get("view") === "decided" ? "decided" : "pending";
  const [agent = "", tool = "", status = "", q = ""] = NARROWING.map((name) => params.get(name) ?? "");
  const search = toSearch({ view, agent, tool, status, q });
  return { view, agent, tool, status, q, search, narrowed: Boolean(agent || tool || status || q) };
}

export function toSearch(filters: Partial<QueueFilters>): string {
  const params = new URLSearchParams(filters.view === "decided" ? { view: "decided" } : {});
  for (const name of NARROWING) if (filters[name]) params.set(name, filters[name]);
  return params.size > 0 ? `?${params}` : "";
}
