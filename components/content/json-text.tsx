import type { ReactNode } from "react";
import { toVisibleJson } from "@/lib/domain/invisible-characters";
import { type Json, nestsDeeperThan } from "@/lib/domain/json";
import { LongText } from "./long-text";

export function JsonText({ value }: { value: Json }): ReactNode {
  // Indenting a deep value would fill the screen with spaces and push its content out of sight.
  const text = toVisibleJson(value, nestsDeeperThan(value, 10) ? 0 : 2);
  return <LongText text={text} className="font-mono text-xs leading-5" />;
}
