import type { ConverseRequest, ConverseStreamOutput } from "@aws-sdk/client-bedrock-runtime";
import type { ChatBedrockConverse } from "@langchain/aws";
import type { BaseLanguageModel } from "@langchain/core/language_models/base";
import { BrokenStreamError } from "../model-failure";
import { joinArguments } from "./join-arguments";
import { LearnedLimits } from "./learned-limits";
import { validRequest } from "./valid-request";

const NAME = "countersignGuard";
/** One for each kind of limit that can be learned. */
const MOST_RESENDS = 3;

/** Put on each error of a request, for the sentence that explains it. */
export type BedrockTarget = { model: string; region: string };

export function isBedrockModel(model: Pick<BaseLanguageModel, "getName">): model is ChatBedrockConverse {
  return model.getName() === "ChatBedrockConverse";
}

/** LangChain would take what had come so far for the whole reply. */
async function* toItsEnd(events: AsyncIterable<ConverseStreamOutput>): AsyncGenerator<ConverseStreamOutput> {
  let stopped = false;
  for await (const event of events) {
    stopped ||= Boolean(event.messageStop);
    yield event;
  }
  if (!stopped) throw new BrokenStreamError("The reply stopped before its end.");
}

/**
 * Makes every Converse request of this model valid. It works in the AWS client, so that it also covers a
 * model that the user built, and calls that pass no agent middleware, such as a summary's.
 */
export function guardClient({ client, region }: ChatBedrockConverse): void {
  if (client.middlewareStack.identify().some((entry) => entry.startsWith(NAME))) return;
  const limitsByModel = new Map<string, LearnedLimits>();
  client.middlewareStack.add(
    (next, { commandName }) =>
      async (args) => {
        if (!commandName?.startsWith("Converse")) return next(args);
        const request = validRequest(args.input as ConverseRequest);
        const model = request.modelId ?? "";
        const limits = limitsByModel.get(model) ?? new LearnedLimits();
        limitsByModel.set(model, limits);
        for (let resends = 0; ; resends++) {
          const input = limits.apply(request);
          try {
            const result = await next({ ...args, input });
            const { output } = result;
            if ("stream" in output && output.stream) output.stream = toItsEnd(joinArguments(output.stream));
            return result;
          } catch (error) {
            if (!(error instanceof Error)) throw error;
            if (resends < MOST_RESENDS && limits.learn(error.message, input)) continue;
            throw Object.assign(error, { bedrock: { model, region } satisfies BedrockTarget });
          }
        }
      },
    { step: "initialize", name: NAME },
  );
}
