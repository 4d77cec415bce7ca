import { type ModelRequest, ProviderStrategy, ToolStrategy, toolStrategy } from "langchain";

type Format = ModelRequest["responseFormat"];

/**
 * LangChain gives a bare schema's tool a new number for each call. Tools come first in the prompt, so
 * nothing would ever be read from the cache.
 */
function withStableNames(format: Format): Format {
  const isBare = (item: object): boolean =>
    !(
      item instanceof ToolStrategy ||
      item instanceof ProviderStrategy ||
      "__responseFormatUndefined" in item
    );
  if (!format || ![format].flat().every(isBare)) return format;
  const strategies = toolStrategy(format as Parameters<typeof toolStrategy>[0]);
  for (const [i, { tool }] of strategies.entries()) {
    tool.function.name = tool.function.name.replace(/^extract-\d+$/, `extract-${i + 1}`);
  }
  return strategies;
}

/** All but its messages, which are converted for each try. */
export function toBedrockRequest(request: ModelRequest, id: string): ModelRequest {
  // deepagents turns caching on by the model's id, and this kind of ARN does not show it.
  const caching = id.includes(":application-inference-profile/") && { cache_control: { type: "ephemeral" } };
  return {
    ...request,
    modelSettings: { ...caching, ...request.modelSettings },
    responseFormat: withStableNames(request.responseFormat),
  };
}
