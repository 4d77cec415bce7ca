import type { ConfigurableModel } from "langchain/chat_models/universal";
import { guardClient, isBedrockModel } from "./bedrock/guard-client";

type Model = { getName(): string };

/** The provider's own model behind `initChatModel`'s wrapper, guarded if it is Bedrock's. */
export async function concreteModel<M extends Model>(given: M): Promise<M> {
  const isWrapper = given.getName() === "ConfigurableModel";
  const model: Model = isWrapper ? await (given as Model as ConfigurableModel)._getModelInstance() : given;
  if (isBedrockModel(model)) guardClient(model);
  return model as M;
}

/** The provider's id for the model, marked if the provider is Bedrock, whose prices differ. */
export function modelId(model: Model): string {
  if (isBedrockModel(model)) return `bedrock:${model.model}`;
  return "model" in model && typeof model.model === "string" ? model.model : model.getName();
}
