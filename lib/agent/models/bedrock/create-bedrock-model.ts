import type { ChatBedrockConverse, ChatBedrockConverseInput } from "@langchain/aws";
import { StartupError } from "@/lib/domain/errors";

/** Left unset, each call would reserve the model's maximum against the account's quota. */
const MAX_TOKENS = 8192;

export async function createBedrockModel(
  id: string,
  options: ChatBedrockConverseInput,
): Promise<ChatBedrockConverse> {
  const inArn = /^arn:[\w-]+:bedrock:([\w-]+):/.exec(options.applicationInferenceProfile ?? id)?.[1];
  const region = options.region || inArn || process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION;
  if (!region) {
    throw new StartupError(
      `The model "bedrock:${id}" has no region: set AWS_REGION, or region in the agent's modelOptions.`,
    );
  }
  if (!/^[a-z]+(-[a-z]+)+-\d+$/.test(region)) {
    throw new StartupError(`"${region}" is not an AWS region: write it like ap-southeast-2.`);
  }
  const { ChatBedrockConverse } = await import("@langchain/aws");
  return new ChatBedrockConverse({
    maxTokens: MAX_TOKENS,
    // LangChain goes by the id, and knows neither ARNs nor Nova. Bedrock itself refuses what a model lacks.
    supportsToolChoiceValues: ["auto", "any", "tool"],
    ...options,
    // The SDK would take an empty AWS_BEARER_TOKEN_BEDROCK for an API key. A real key overrides this.
    clientOptions: { authSchemePreference: ["sigv4"], ...options.clientOptions },
    model: id,
    region,
  });
}
