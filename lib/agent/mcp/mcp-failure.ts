import {
  InsufficientScopeError,
  ProtocolError,
  SdkHttpError,
  UnauthorizedError,
} from "@modelcontextprotocol/client";
import { causesOf } from "@/lib/domain/errors";

export type McpFailure =
  /** The server answered, with an error. */
  | "answered"
  | "unauthorized"
  /** The request did not reach the server, or its session had ended: nothing ran. */
  | "not_delivered"
  /** The request may have been acted on. */
  | "no_answer";

const NOT_SENT = ["ECONNREFUSED", "ENOTFOUND", "EAI_AGAIN", "NOT_CONNECTED", "renewal_failed"];

/** What a server or a gateway says when it has stopped waiting for a tool, which may well go on. */
const REQUEST_TIMEOUT = -32001;
export const GAVE_UP = /^MCP error (-32001\b|-32000: Connection closed)/;

export const isGone = (error: unknown): boolean =>
  causesOf(error).some((cause) => "code" in cause && cause.code === "ECONNREFUSED");

export function classifyFailure(error: unknown): McpFailure {
  const causes = causesOf(error);
  const says = (pattern: RegExp): boolean => causes.some(({ message }) => pattern.test(message));
  const status = causes.find((cause) => cause instanceof SdkHttpError)?.status ?? 0;
  if (status === 401 || causes.some((cause) => cause instanceof UnauthorizedError)) return "unauthorized";
  // The specification gives 404 for a session that has ended. Many servers give 400.
  if (status === 404 || (status === 400 && says(/session|not initialized/i))) return "not_delivered";
  if (causes.some((cause) => "code" in cause && NOT_SENT.includes(String(cause.code))))
    return "not_delivered";
  if (status >= 400 && status < 500 && status !== 408) return "answered";
  if (causes.some((cause) => cause instanceof InsufficientScopeError)) return "answered";
  const answer = causes.find((cause) => cause instanceof ProtocolError);
  const gaveUp = answer?.code === REQUEST_TIMEOUT || says(/timed out|connection closed/i);
  return answer && !gaveUp ? "answered" : "no_answer";
}
