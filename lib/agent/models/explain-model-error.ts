import { causesOf } from "@/lib/domain/errors";

/** What a failed run says, if the error is one of a model's that we know. */
export function explainModelError(error: unknown): string | undefined {
  if (causesOf(error).some(({ name }) => name === "CredentialsProviderError")) {
    return "No AWS credentials were found: set AWS_PROFILE, access keys or AWS_BEARER_TOKEN_BEDROCK, then retry.";
  }
}
