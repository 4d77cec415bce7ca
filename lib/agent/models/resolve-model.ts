import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import { initChatModel, MODEL_PROVIDER_CONFIG } from "langchain/chat_models/universal";
import { errorMessage, StartupError } from "@/lib/domain/errors";
import { createBedrockModel } from "./bedrock/create-bedrock-model";
import { DemoModel } from "./demo-model";
import type { DemoScript } from "./demo-script";
import { concreteModel, modelId } from "./model-instance";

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
