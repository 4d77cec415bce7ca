"use client";

import { MessagesSquare, SearchX } from "lucide-react";
import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useRef } from "react";
import { ThreadLinks } from "@/components/chat/thread-links";
import { useLive } from "@/components/live/live-provider";
import { queries } from "@/components/live/queries";
import { SearchInput, Select } from "@/components/ui/controls";
import { EmptyState, PageLink } from "@/components/ui/page-frame";
import type { Page } from "@/lib/domain/page";
import type { ThreadView } from "@/lib/domain/thread";
import type { ThreadOperations } from "./open-thread-menu";

const PAUSE_MS = 200;

/** `scope` is undefined for a person who reads only their own threads. */
type Props = { search: string; scope: "mine" | "all" | undefined };

/** Keeps the list's filters in the address. Before the page's scripts run it works as a plain form. */
export function ThreadSearch({ search, scope }: Props): ReactNode {
  const router = useRouter();
  const form = useRef<HTMLFormElement>(null);
  const timer = useRef<ReturnType<typeof setTimeout>>(undefined);
  useEffect(() => () => clearTimeout(timer.current), []);
  useEffect(() => {
    // The address was changed from elsewhere, as by the Back button.
    if (!form.current?.contains(document.activeElement)) form.current?.reset();
  }, [search, scope]);

  function apply(element: HTMLFormElement, delayMs: number): void {
    const given = [...new FormData(element)].filter(([, value]) => value !== "") as string[][];
    clearTimeout(timer.current);
    timer.current = setTimeout(() => router.replace(`/threads?${new URLSearchParams(given)}`), delayMs);
  }

  return (
    <search>
      <form
        ref={form}
        className="flex gap-2"
        onChange={({ currentTarget }) => apply(currentTarget, PAUSE_MS)}
        onSubmit={(event) => {
          event.preventDefault();
          apply(event.currentTarget, 0);
        }}
      >
        <SearchInput
          name="search"
          aria-label="Search threads"
          placeholder="Search by title"
          defaultValue={search}
        />
        {scope && (
          <Select name="scope" aria-label="Whose threads" className="shrink-0" defaultValue={scope}>
            <option value="all">Everyone’s</option>
            <option value="mine">Mine</option>
          </Select>
        )}
      </form>
    </search>
  );
}

type ListProps = Props & {
  first: Page<ThreadView>;
  cursor: string | undefined;
  operations: ThreadOperations;
};

export function ThreadList({ first, search, scope = "all", cursor = "", operations }: ListProps): ReactNode {
  const filters = new URLSearchParams({ search, scope });
  const { items, next } = useLive(queries.threads(`${filters}&cursor=${cursor}`), first);
  return (
    <>
      {cursor && <PageLink href={`/threads?${filters}`}>Back to the newest</PageLink>}
      {items.length > 0 ? (
        <ThreadLinks label="All threads" threads={items} detailed operations={operations} />
      ) : search ? (
        <EmptyState icon={SearchX} title="No thread matches">
          A thread is found if its title has all of your words.
        </EmptyState>
      ) : (
        <EmptyState icon={MessagesSquare} title={cursor ? "No older threads" : "No threads yet"}>
          Every conversation that you may read is listed here.
        </EmptyState>
      )}
      {next && <PageLink href={`/threads?${filters}&cursor=${next}`}>Older threads</PageLink>}
    </>
  );
}
