import { errorMessage } from "@/lib/domain/errors";
import { log } from "@/lib/infra/log";
import { redact } from "@/lib/infra/redact";
import { explainModelError } from "../models/explain-model-error";
import type { Run } from "./run-context";
import type { RunFailure } from "./run-contract";

/** Logs the error, and words it for people. */
export function failureOf(error: unknown, { request }: Run): RunFailure {
  log.warn({ err: error, threadId: request.threadId }, "A run failed");
  return { type: "failed", error: redact(explainModelError(error) ?? errorMessage(error)) };
}
