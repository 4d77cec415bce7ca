import { type ErrorBody, isAppError } from "@/lib/domain/errors";
import { isOutage } from "@/lib/infra/database";
import { newId } from "@/lib/infra/hash";
import { log } from "@/lib/infra/log";
import { redact } from "@/lib/infra/redact";

/** What a client is told. An error that was not written for people goes to the log instead. */
export function toErrorBody(error: unknown): ErrorBody {
  if (isAppError(error)) {
    return {
      code: error.code,
      message: redact(error.message),
      ...(error.fields && { fields: error.fields }),
    };
  }
  if (isOutage(error)) {
    return { code: "unavailable", message: "The database is not answering. Try again in a moment." };
  }
  const reference = newId().slice(0, 8);
  log.error({ err: error, reference }, "A request failed");
  return {
    code: "internal",
    message: `Something went wrong. Try again; if it lasts, an admin can find ${reference} in the log.`,
  };
}
