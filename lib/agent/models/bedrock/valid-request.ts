import type { CachePointBlock, ConverseRequest, Message, Tool } from "@aws-sdk/client-bedrock-runtime";
import { isJsonObject, type JsonObject } from "@/lib/domain/json";
import { validConversation } from "./valid-conversation";

const MOST_CACHE_POINTS = 4;

type Block = { cachePoint?: CachePointBlock };

const isPoint = (block: Block): boolean => Boolean(block.cachePoint);

/** Claude takes no union at the top of a schema. Arguments are still checked against the real one. */
function objectSchema({ oneOf, anyOf, allOf, ...schema }: JsonObject): JsonObject {
  const branches = [oneOf, anyOf, allOf].flat().filter(isJsonObject);
  if (branches.length === 0) return { ...schema, type: "object" };
  const variants = new Map<string, JsonObject[]>();
  for (const { properties } of [schema, ...branches]) {
    for (const [name, property] of Object.entries(isJsonObject(properties) ? properties : {})) {
      if (isJsonObject(property)) variants.set(name, [...(variants.get(name) ?? []), property]);
    }
  }
  const merged = [...variants].map(([name, anyOf]) => [name, anyOf.length === 1 ? anyOf[0] : { anyOf }]);
  return { ...schema, type: "object", properties: Object.fromEntries(merged) };
}

function validTool(tool: Tool): Tool {
  if (!tool.toolSpec) return tool;
  const { description, inputSchema } = tool.toolSpec;
  const json = objectSchema((inputSchema?.json ?? {}) as JsonObject);
  return { toolSpec: { ...tool.toolSpec, description: description || undefined, inputSchema: { json } } };
}

/**
 * Marks the end of this request, and the end of the one before it: Claude looks only 20 blocks back from a
 * point, and one batch of parallel calls can be longer than that. Nova takes no point after a tool result.
 */
function withCachePoints(
  messages: Message[],
  cachePoint: CachePointBlock,
  room: number,
  modelId = "",
): Message[] {
  const marked = [messages.length - 1, messages.length - 3].slice(0, Math.max(0, room));
  const takesPoint = ({ content = [] }: Message): boolean =>
    !content.some((block) => isPoint(block) || (block.toolResult && modelId.includes("amazon.nova")));
  return messages.map((message, i) =>
    marked.includes(i) && takesPoint(message)
      ? { ...message, content: [...(message.content ?? []), { cachePoint }] }
      : message,
  );
}

/**
 * A guardrail reads the whole history unless some of it is marked, so one blocked message would block all later
 * ones. This marks the latest text from the user, which stays the latest while tools are called.
 */
function guardNewest(messages: Message[]): Message[] {
  if (messages.some(({ content }) => content?.some((block) => block.guardContent))) return messages;
  const newest = messages.findLast(
    ({ role, content }) => role === "user" && content?.some(({ text }) => text),
  );
  const content = newest?.content?.map((block) =>
    block.text ? { guardContent: { text: { text: block.text } } } : block,
  );
  return messages.map((message) => (message === newest ? { ...message, content } : message));
}

/** Mends a copy. LangChain passes on much that Bedrock answers with 400, and one such message ends a thread. */
export function validRequest<R extends ConverseRequest>(request: R): R {
  const tools = request.toolConfig?.tools?.map(validTool) ?? [];
  const system = request.system?.filter(({ text }) => text?.trim() !== "") ?? [];
  const valid = validConversation(request.messages ?? [], { hasTools: tools.length > 0 });
  const messages = request.guardrailConfig ? guardNewest(valid) : valid;
  const cachePoint = request.messages?.at(-1)?.content?.at(-1)?.cachePoint;
  const blocks: Block[] = [...tools, ...system, ...messages.flatMap(({ content }) => content ?? [])];
  const lastIsMarked = messages.at(-1)?.content?.some(isPoint);
  const room = MOST_CACHE_POINTS - blocks.filter(isPoint).length + (lastIsMarked ? 1 : 0);
  return {
    ...request,
    system: system.some((block) => !isPoint(block)) ? system : undefined,
    toolConfig: tools.length > 0 ? { ...request.toolConfig, tools } : undefined,
    messages: cachePoint ? withCachePoints(messages, cachePoint, room, request.modelId) : messages,
  };
}
