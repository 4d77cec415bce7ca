import { getRetryable } from "@langchain/core/errors";
import { causesOf } from "@/lib/domain/errors";

export type FailureKind = "throttled" | "unavailable" | "too_long" | "other";

type Detailed = Error & {
  code?: unknown;
  status?: number;
  lc_error_code?: string;
  $metadata?: { httpStatusCode?: number };
};

/** A model call's failure, in words for the person whose run it ended. */
export class ModelError extends Error {
  override readonly name = "ModelError";
}

/** A stream that ended without saying that the reply was complete. */
export class BrokenStreamError extends Error {
  override readonly name = "BrokenStreamError";
}

const TOO_LONG =
  /(input|prompt) is too long|too many input tokens|input tokens exceed|exceed context limit|maximum context length|exceeds the (available context size|context window)/i;
const UNAVAILABLE =
  /BrokenStream|InternalServer|ServiceUnavailable|Model(StreamError|Timeout|NotReady)|TimeoutError|APIConnection|MODEL_STREAM_TIMEOUT|ECONN(RESET|REFUSED|ABORTED)|EPIPE|ETIMEDOUT|EAI_AGAIN|ERR_HTTP2|ERR_STREAM_PREMATURE_CLOSE|UND_ERR/;
const UNAVAILABLE_TEXT = /truncated event message|did not get a response|received empty response|overloaded/i;

const statusOf = (error: Detailed): number => error.$metadata?.httpStatusCode ?? error.status ?? 0;

function kindOf(error: Detailed): FailureKind {
  const status = statusOf(error);
  const marks = [error.name, error.constructor.name, error.code, error.lc_error_code].join(" ");
  if (error.name === "ContextOverflowError" || TOO_LONG.test(error.message)) return "too_long";
  if (getRetryable(error) === false) return "other";
  if (status === 429 || /Throttling/.test(marks)) return "throttled";
  const isAway =
    status >= 500 || status === 424 || UNAVAILABLE.test(marks) || UNAVAILABLE_TEXT.test(error.message);
  return isAway ? "unavailable" : "other";
}

/** Sorts the error of a model call, from any provider, by what can be done about it. */
export function failureKind(error: unknown): FailureKind {
  const kinds = causesOf(error).map(kindOf);
  return kinds.find((kind) => kind !== "other") ?? "other";
}

/** Whether the provider, or LangChain's converter for it, will not take what the request holds. */
export function isRefusal(error: unknown): boolean {
  const cause = causesOf(error).find(statusOf) ?? causesOf(error).at(-1);
  if (!cause || failureKind(error) !== "other") return false;
  const status = statusOf(cause);
  return status ? [400, 413, 415, 422].includes(status) : /unsupported|not supported/i.test(cause.message);
}
