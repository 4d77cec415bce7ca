import type { ChatBedrockConverse, ChatBedrockConverseInput } from "@langchain/aws";
import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import { initChatModel, MODEL_PROVIDER_CONFIG } from "langchain/chat_models/universal";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import type { AgentConfig } from "../config";
import { CONNECTIONS } from "./bedrock/connections";
import { DemoModel } from "./demo-model";
import type { DemoScript } from "./demo-script";
import { describeModelFailure } from "./explain-model-error";
import { concreteModel, modelId } from "./model-instance";

/** Left unset, each call would reserve the model's maximum against the account's quota. */
const MAX_TOKENS = 8192;

async function createBedrockModel(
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
    clientOptions: { authSchemePreference: ["sigv4"], requestHandler: CONNECTIONS, ...options.clientOptions },
    model: id,
    region,
  });
}

export type ResolvedModel = { model: BaseLanguageModel; label: string; isDemo: boolean };

/** Passed to the constructor of the provider's LangChain class. */
export type ModelOptions = Record<string, unknown>;

const EXAMPLE = "bedrock:au.anthropic.claude-haiku-4-5-20251001-v1:0";

async function createModel(name: string, options: ModelOptions): Promise<BaseLanguageModel> {
  const [, provider = "", id = ""] = /^([\w-]+):(\S+)$/.exec(name) ?? [];
  if (provider === "bedrock" || provider === "aws") return createBedrockModel(id, options);
  if (!Object.hasOwn(MODEL_PROVIDER_CONFIG, provider)) {
    const isBedrockId = /^arn:|\b(anthropic|amazon|meta|mistral)\./.test(name);
    const fix = isBedrockId
      ? `bedrock:${name}`
      : `provider:id, like ${EXAMPLE} or anthropic:claude-haiku-4-5`;
    throw new StartupError(`The model "${name}" names no known provider: write it as ${fix}.`);
  }
  try {
    return await initChatModel(id, { ...options, modelProvider: provider });
  } catch (error) {
    const missing = /Unable to import (\S+)\. /.exec(errorMessage(error))?.[1];
    throw new StartupError(
      missing
        ? `The model "${name}" needs a package that is not installed: run npm install ${missing}`
        : `The model "${name}" could not be set up: ${errorMessage(error)}`,
    );
  }
}

/** Makes no request: AWS credentials are first looked for when the model is first called. */
export async function resolveModel({
  model: given,
  modelOptions = {},
  demo,
}: {
  model: string | BaseLanguageModel | undefined;
  modelOptions?: ModelOptions;
  demo?: DemoScript;
}): Promise<ResolvedModel> {
  if (given === undefined) return { model: new DemoModel(demo), label: "Offline demo model", isDemo: true };
  const model = await concreteModel(
    typeof given === "string" ? await createModel(given, modelOptions) : given,
  );
  return { model, label: typeof given === "string" ? given : modelId(model), isDemo: false };
}

const PATIENCE_MS = 60_000;

/** Makes one small call, and says what is wrong if it fails. */
export async function tryModel(
  options: Pick<AgentConfig, "model" | "modelOptions">,
): Promise<string | undefined> {
  const { model } = await resolveModel({ model: options.model, modelOptions: options.modelOptions });
  try {
    await model.invoke("Answer with the one word: ready", { signal: AbortSignal.timeout(PATIENCE_MS) });
  } catch (error) {
    return describeModelFailure(error);
  }
}
