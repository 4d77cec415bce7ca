import type { ReactNode } from "react";
import type { McpClaims } from "@/lib/domain/risk/mark";
import { LongText } from "../long-text";
import { VisibleText } from "../visible-text";

const HINTS: Record<string, [yes: string, no: string]> = {
  readOnlyHint: ["only reads", "changes things"],
  destructiveHint: ["may destroy data", "destroys nothing"],
  idempotentHint: ["is safe to repeat", "is not safe to repeat"],
  openWorldHint: ["reaches outside systems", "stays within its own system"],
};

/** Drawn unlike what we know, and never in the colour of something safe. */
export function ServerClaims({ server, description, hints }: McpClaims): ReactNode {
  const said = Object.entries(hints).flatMap(([name, value]) => HINTS[name]?.[value ? 0 : 1] ?? []);
  return (
    <figure className="space-y-1 rounded-lg border border-line-strong border-dashed px-3 py-2 text-muted wrap-anywhere">
      <figcaption className="text-xs">
        The MCP server{" "}
        <code className="font-semibold text-ink">
          <VisibleText text={server} />
        </code>{" "}
        claims this of its tool. Nothing checks it.
      </figcaption>
      <LongText text={description || "It gives no description."} limit={400} className="italic" />
      <p className="italic">
        {said.length > 0 ? `It ${new Intl.ListFormat("en").format(said)}.` : "It gives no hints."}
      </p>
    </figure>
  );
}
