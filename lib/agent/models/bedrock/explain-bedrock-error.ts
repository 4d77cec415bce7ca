import type { BedrockTarget } from "./guard-client";

const PROFILE_OF_REGION: [RegExp, string][] = [
  [/^ap-southeast-[246]$/, "au"],
  [/^us-gov-/, "us-gov"],
  [/^(us|ca)-/, "us"],
  [/^eu-/, "eu"],
];

function profileId({ model, region }: BedrockTarget): string {
  const geography = PROFILE_OF_REGION.find(([pattern]) => pattern.test(region))?.[1] ?? "global";
  return `${geography}.${model.replace(/^(us|us-gov|eu|apac|au|jp|ca|global)\./, "")}`;
}

/** Matched against "Name code: message", in order. */
const EXPLANATIONS: [RegExp, (target: BedrockTarget) => string][] = [
  [
    /expired|sso session|aws sso login/i,
    () =>
      "The AWS credentials have expired: renew them (with SSO, run aws sso login; with keys in variables, " +
      "restart the app with new ones), then retry.",
  ],
  [
    /^CredentialsProviderError/,
    () =>
      "No AWS credentials were found: start the app with AWS_PROFILE, access keys, a role or " +
      "AWS_BEARER_TOKEN_BEDROCK, then retry.",
  ],
  [
    /^(UnrecognizedClient|InvalidSignature|IncompleteSignature)|API key/i,
    ({ region }) =>
      `AWS did not accept the credentials in ${region}: check the access keys or AWS_BEARER_TOKEN_BEDROCK, ` +
      "and that the account has that region enabled, then retry.",
  ],
  [
    /use case details/i,
    () => "Anthropic's models need a one-time use-case form: submit it in the Bedrock console, then retry.",
  ],
  [
    /^AccessDenied/,
    ({ model, region }) =>
      `These AWS credentials may not use ${model} in ${region}: allow bedrock:InvokeModel and ` +
      "bedrock:InvokeModelWithResponseStream on the profile and its model, check the account's access to " +
      "the model in the Bedrock console, then retry.",
  ],
  [
    /on-demand throughput/i,
    (target) =>
      `${target.model} can be called only through an inference profile: set the model to ` +
      `bedrock:${profileId(target)}, then retry.`,
  ],
  [
    /model identifier is invalid|^ResourceNotFound/i,
    (target) => {
      const isElsewhere = /^(us|eu|au)\./.test(target.model) && profileId(target) !== target.model;
      const fix = isElsewhere
        ? `set AWS_REGION to a region of that profile, or the model to bedrock:${profileId(target)}`
        : "check the id and AWS_REGION against the Bedrock console";
      return `Bedrock has no model ${target.model} in ${target.region}: ${fix}, then retry.`;
    },
  ],
  [
    /tool use in streaming mode/i,
    ({ model }) => `${model} cannot stream tool calls: set disableStreaming in the agent's modelOptions.`,
  ],
  [
    /ENOTFOUND|EAI_AGAIN|ECONNREFUSED|ENETUNREACH|ETIMEDOUT/,
    ({ region }) =>
      `Bedrock could not be reached in ${region}: check AWS_REGION and the network, then retry.`,
  ],
];

export function explainBedrockError(error: Error & { bedrock: BedrockTarget }): string | undefined {
  const text = `${error.name} ${"code" in error ? error.code : ""}: ${error.message}`;
  const advice = EXPLANATIONS.find(([pattern]) => pattern.test(text))?.[1](error.bedrock);
  if (!advice && error.name === "ValidationException") return `Bedrock refused the request: ${error.message}`;
  // AWS's own words name the missing permission, and who lacks it.
  return advice && error.name === "AccessDeniedException" ? `${advice} AWS said: ${error.message}` : advice;
}
