import type { ReactNode } from "react";
import { VisibleText } from "@/components/content/visible-text";
import { Notice } from "@/components/ui/notice";
import type { Person } from "@/lib/domain/people";

export function Rewritten({ by }: { by: Person | undefined }): ReactNode {
  if (!by) return null;
  return (
    <Notice>
      <VisibleText text={by.name} /> wrote this in a fork, in place of the original.
    </Notice>
  );
}
