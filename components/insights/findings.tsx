import Link from "next/link";
import type { ReactNode } from "react";
import { Notice } from "@/components/ui/notice";
import type { Finding } from "@/lib/domain/insights";

export function Findings({ findings }: { findings: Finding[] }): ReactNode {
  return (
    <div className="space-y-2 empty:hidden">
      {findings.map(({ kind, agent, tool, decided, corrected }) => (
        <Notice key={`${agent} ${tool}`} tone={kind === "often_corrected" ? "warn" : "accent"}>
          {kind === "often_corrected" ? (
            <>
              People edited or rejected {corrected} of {decided} calls of <code>{tool}</code> by {agent}.
              Their reasons may show what its prompt lacks.
            </>
          ) : (
            <>
              People approved all {decided} calls of <code>{tool}</code> by {agent} unchanged. A{" "}
              <code>when</code> in its rule could let the safe ones through.
            </>
          )}{" "}
          <Link
            href={`/inbox?${new URLSearchParams({ view: "decided", agent, tool })}`}
            prefetch={false}
            className="underline underline-offset-2"
          >
            See the calls
          </Link>
        </Notice>
      ))}
    </div>
  );
}
