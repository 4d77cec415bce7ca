"use client";

import { lazy, type ReactNode, Suspense } from "react";
import type { FieldShape } from "@/lib/domain/form/field-shape";
import type { JsonObject } from "@/lib/domain/json";
import type { Reading } from "@/lib/domain/risk/mark";
import { ValueView } from "./value-view";

const CallView = lazy(() => import("./call/call-view"));

/** What chooses the views of a call's arguments. An action is one. With only a tool, names and values choose. */
export type CallInfo = { tool: string } & Partial<Reading>;

export type CallArgumentsProps = {
  call: CallInfo;
  args: JsonObject;
  shape?: FieldShape;
  dense?: boolean;
  /** A diff of the file that it changes is already on show. */
  compared?: boolean;
};

/** A call's arguments, each in its view. The views are fetched only for a call that may have some. */
export function CallArguments(props: CallArgumentsProps): ReactNode {
  const { call, args, shape, dense } = props;
  const plain = <ValueView value={args} shape={shape} dense={dense} />;
  if (call.plain && !call.mcp) return plain;
  return (
    <Suspense fallback={plain}>
      <CallView {...props} />
    </Suspense>
  );
}
