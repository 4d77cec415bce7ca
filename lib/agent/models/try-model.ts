import type { AgentConfig } from "../config";
import { describeModelFailure } from "./explain-model-error";
import { resolveModel } from "./resolve-model";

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
