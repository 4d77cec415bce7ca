import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import { Disclosure } from "@/components/ui/disclosure";

export function DemoLabel(): ReactNode {
  return (
    <Disclosure
      className="text-xs"
      summary={
        <>
          <Badge>Demo model</Badge> <span className="truncate">Fixed rules, offline. How to use Bedrock</span>
        </>
      }
    >
      <p className="text-muted">
        With AWS credentials in the environment, stop Countersign and start it again as:
      </p>
      <pre className="whitespace-pre-wrap rounded-lg border bg-subtle p-2 wrap-anywhere">
        AWS_REGION=us-east-1 COUNTERSIGN_MODEL=bedrock:us.anthropic.claude-haiku-4-5-20251001-v1:0 npm start
      </pre>
    </Disclosure>
  );
}
