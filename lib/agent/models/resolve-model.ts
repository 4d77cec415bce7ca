import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import { StartupError } from "@/lib/domain/errors";
import { DemoModel } from "./demo-model";
import type { DemoScript } from "./demo-script";

export type ResolvedModel = { model: BaseLanguageModel; label: string; isDemo: boolean };

const EXAMPLE = "bedrock:au.anthropic.claude-haiku-4-5-20251001-v1:0";

/** Makes no request: credentials are first looked for when the model is first called. */
export async function resolveModel({
  model,
  demo,
}: {
  model: string | BaseLanguageModel | undefined;
  demo: DemoScript | undefined;
}): Promise<ResolvedModel> {
  if (model === undefined) return { model: new DemoModel(demo), label: "Offline demo model", isDemo: true };
  if (typeof model !== "string") {
    const label = "model" in model && typeof model.model === "string" ? model.model : model.getName();
    return { model, label, isDemo: false };
  }
  const id = /^bedrock:(\S+)$/.exec(model)?.[1];
  if (!id) throw new StartupError(`The model "${model}" is not valid: write it like ${EXAMPLE}.`);
  const region = process.env.AWS_REGION || process.env.AWS_DEFAULT_REGION;
  if (!region) throw new StartupError(`The model "${model}" has no region: set AWS_REGION.`);
  const { ChatBedrockConverse } = await import("@langchain/aws");
  return {
    model: new ChatBedrockConverse({ model: id, region, maxTokens: 8192 }),
    label: model,
    isDemo: false,
  };
}
