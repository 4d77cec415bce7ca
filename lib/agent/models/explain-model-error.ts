import { causesOf, errorMessage } from "@/lib/domain/errors";
import { explainBedrockError } from "./bedrock/explain-bedrock-error";
import type { BedrockTarget } from "./bedrock/guard-client";
import { type FailureKind, failureKind } from "./model-failure";

const ADVICE: Record<FailureKind, string | undefined> = {
  throttled: "The model is throttling this account: wait a minute and retry, or ask for a higher quota.",
  unavailable: "The model did not answer after several tries: wait a minute, then retry.",
  too_long: "The thread is too long for the model: fork it from an earlier step, or start a new one.",
  other: undefined,
};

const isFromBedrock = (error: Error): error is Error & { bedrock: BedrockTarget } => "bedrock" in error;

/** For an error that is known to come from a model call. */
export function describeModelFailure(error: unknown): string {
  const kind = failureKind(error);
  const bedrockError = causesOf(error).find(isFromBedrock);
  const specific = bedrockError && kind !== "too_long" && explainBedrockError(bedrockError);
  const said = errorMessage(error).replace(/\s*Troubleshooting URL:.*/s, "");
  return specific || `${ADVICE[kind] ?? "The model call failed."} (${said})`;
}

/** What a failed run says, if the error is a model's. */
export function explainModelError(error: unknown): string | undefined {
  const causes = causesOf(error);
  const explained = causes.find(({ name }) => name === "ModelError");
  if (explained) return explained.message;
  // A summary's call passes no middleware of ours.
  if (causes.some(isFromBedrock)) return describeModelFailure(error);
}
