import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import type { Host } from "@/lib/domain/risk/hosts";
import { VisibleText } from "../visible-text";
import { MarkedList } from "./marked-list";

/** Where URLs really lead. They are not links, since opening one could itself be the harm. */
export function HostList({ hosts, loaded }: { hosts: Host[]; loaded?: boolean }): ReactNode {
  return (
    <MarkedList label={loaded ? "Hosts that it loads from" : "Hosts"} items={hosts}>
      {({ name, readsAs }) => (
        <>
          <Globe aria-hidden className="mr-1.5 inline size-3 align-[-1.5px] text-muted" />
          {loaded && <span className="font-sans text-muted">Loads from </span>}
          <b className="font-semibold">
            <VisibleText text={name} />
          </b>
          {readsAs && (
            <span className="font-sans text-muted">
              , written as{" "}
              <bdi>
                <VisibleText text={readsAs} />
              </bdi>
            </span>
          )}
        </>
      )}
    </MarkedList>
  );
}
