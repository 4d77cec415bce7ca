import type { Block, ConverseBody, Message, MockRequest, ServiceError } from "./converse";
import { fileProblem } from "./file-refusals";
import { prefixesOf, signatureOf } from "./prompt-cache";

// What Bedrock refuses, from its API reference and from errors that its users have reported. Where models
// differ, the strictest wins, so a request that passes here suits all of them.

const NAME = /^[a-zA-Z0-9_-]{1,64}$/;
const PROFILE_REGIONS: Record<string, RegExp> = {
  us: /^(us|ca)-/,
  eu: /^eu-/,
  apac: /^ap-/,
  au: /^ap-southeast-[246]$/,
  global: /./,
};

const isBlank = (block: { text?: string }): boolean => block.text?.trim() === "";
const idsOf = (message: Message | undefined, kind: "toolUse" | "toolResult"): string[] =>
  message?.content.flatMap((block) => block[kind]?.toolUseId ?? []) ?? [];

function* blockProblems(block: Block, at: string): Generator<string> {
  if (Object.keys(block).length !== 1) yield `The ContentBlock object at ${at} must set exactly one key.`;
  if (isBlank(block)) yield `The text field in the ContentBlock object at ${at} is blank.`;
  const { toolUse, toolResult, reasoningContent } = block;
  for (const value of [toolUse?.toolUseId, toolUse?.name, toolResult?.toolUseId]) {
    if (value !== undefined && !NAME.test(value))
      yield `Value '${value}' at '${at}' must match ${NAME.source}`;
  }
  if (toolUse && (typeof toolUse.input !== "object" || !toolUse.input)) {
    yield `The format of the value at ${at}.toolUse.input is invalid. Provide a json object.`;
  }
  if (toolResult && (toolResult.content.length === 0 || toolResult.content.some(isBlank))) {
    yield `The content field at ${at}.toolResult cannot be empty.`;
  }
  if (reasoningContent?.reasoningText && !reasoningContent.reasoningText.signature) {
    yield `${at}.thinking.signature: Field required`;
  }
}

function* messageProblems({ messages, toolConfig }: ConverseBody): Generator<string> {
  if (messages[0]?.role !== "user") yield "A conversation must start with a user message.";
  if (messages.at(-1)?.role !== "user") yield "The conversation must end with a user message.";
  const allUses = messages.flatMap((message) => idsOf(message, "toolUse"));
  if (new Set(allUses).size < allUses.length) yield "tool_use ids must be unique";
  if (allUses.length > 0 && !toolConfig) {
    yield "The toolConfig field must be defined when using toolUse and toolResult content blocks.";
  }
  for (const [i, message] of messages.entries()) {
    const at = `messages.${i}.content`;
    const blocks = message.content.filter((block) => !block.cachePoint);
    if (blocks.length === 0) yield `The content field in the Message object at messages.${i} is empty.`;
    if (blocks.at(-1)?.reasoningContent) yield `${at}: The final block cannot be thinking.`;
    if (message.role === messages[i - 1]?.role) {
      yield "A conversation must alternate between user and assistant roles.";
    }
    for (const [j, block] of message.content.entries()) yield* blockProblems(block, `${at}.${j}`);
    const results = idsOf(message, "toolResult");
    const uses = idsOf(messages[i - 1], "toolUse");
    if (results.toSorted().join() !== uses.toSorted().join()) {
      yield `Expected toolResult blocks at ${at} for exactly the following Ids: ${uses.join(", ")}`;
    }
    if (results.length > 0 && results.length < blocks.length) {
      yield `${at}: Conversation blocks and tool result blocks cannot be provided in the same turn.`;
    }
  }
}

function* toolProblems({ toolConfig }: ConverseBody): Generator<string> {
  const specs = toolConfig?.tools.flatMap((tool) => tool.toolSpec ?? []) ?? [];
  if (toolConfig && specs.length === 0) yield "toolConfig.tools must have at least 1 member.";
  for (const [i, { name, description, inputSchema }] of specs.entries()) {
    const at = `toolConfig.tools.${i}.toolSpec`;
    if (!NAME.test(name)) yield `Value '${name}' at '${at}.name' must match ${NAME.source}`;
    if (specs.findIndex((spec) => spec.name === name) < i) yield `The tool ${name} is already defined.`;
    if (description === "") yield `Value '' at '${at}.description' must have length of at least 1`;
    if (inputSchema.json.type !== "object") yield `The value at ${at}.inputSchema.json.type must be object.`;
    if (Object.keys(inputSchema.json.properties ?? {}).some((key) => !/^[a-zA-Z0-9_.-]{1,64}$/.test(key))) {
      yield `tools.${i}.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$'`;
    }
    if (["oneOf", "allOf", "anyOf"].some((key) => key in inputSchema.json)) {
      yield `tools.${i}.input_schema does not support oneOf, allOf, or anyOf at the top level`;
    }
  }
}

function* modelProblems({ modelId, body }: MockRequest, region: string): Generator<string> {
  const geography = /^(\w+)\.\w+\.[a-z]/.exec(modelId)?.[1];
  if (geography && !PROFILE_REGIONS[geography]?.test(region))
    yield "The provided model identifier is invalid.";
  if (/^anthropic\.claude-[a-z]+-\d/.test(modelId)) {
    yield `Invocation of model ID ${modelId} with on-demand throughput isn’t supported. Retry your request with the ID or ARN of an inference profile that contains this model.`;
  }
  const isOld = modelId.includes("claude-3-haiku");
  const limit = isOld ? 4096 : 64_000;
  if ((body.inferenceConfig?.maxTokens ?? 0) > limit) {
    yield `The maximum tokens you requested exceeds the model limit of ${limit}. Try again with a maximum tokens value that is lower than ${limit}.`;
  }
  const prefixes = prefixesOf(body);
  const points = prefixes.filter(({ point }) => point).length;
  if (points > 4) yield `A maximum of 4 blocks with cache_control may be provided. Found ${points}.`;
  if (points > 0 && (isOld || modelId.includes("meta."))) {
    yield "You invoked an unsupported model or your request did not allow prompt caching.";
  }
  const followsTool = prefixes.some(({ point, block }) => point && (block.toolResult || "toolSpec" in block));
  if (followsTool && modelId.includes("amazon.nova")) {
    yield "Malformed input request: extraneous key [cachePoint] is not permitted.";
  }
  if ((prefixes.at(-1)?.tokens ?? 0) > 200_000) {
    yield modelId.includes("amazon.nova")
      ? "Input Tokens Exceeded: Number of input tokens exceeds maximum length. Please update the input to try again."
      : "Input is too long for requested model.";
  }
  const { any, tool } = body.toolConfig?.toolChoice ?? {};
  if ((any || tool) && /(sonnet|opus)-5-5/.test(modelId)) {
    yield 'tool_choice: type "tool" and "any" are not supported for this model.';
  }
  if ((any || tool) && body.additionalModelRequestFields?.thinking?.type === "enabled") {
    yield "Thinking may not be enabled when tool_choice forces tool use.";
  }
  if (/\\ud[89a-f]/.test(JSON.stringify(body.messages))) {
    yield "The request body is not valid JSON: no low surrogate in string";
  }
  for (const [i, { block }] of prefixes.entries()) {
    const thought = block.reasoningContent?.reasoningText;
    if (thought && thought.signature !== signatureOf(prefixes[i - 1], thought.text)) {
      yield "Invalid `signature` in `thinking` block. The block is bound to a different conversation.";
    }
  }
}

export async function refusalOf(
  request: MockRequest,
  defaultRegion: string,
): Promise<ServiceError | undefined> {
  const { authorization, body } = request;
  if (!/^(AWS4-HMAC-SHA256|Bearer) \S/.test(authorization)) {
    return { status: 403, type: "AccessDeniedException", message: "Authorization header is missing" };
  }
  const region = /\/([\w-]+)\/bedrock\/aws4_request/.exec(authorization)?.[1] ?? defaultRegion;
  const [message] = [
    ...(body.system?.some(isBlank) ? ["system: text content blocks must be non-empty"] : []),
    ...messageProblems(body),
    ...toolProblems(body),
    ...modelProblems(request, region),
    await fileProblem(body, request.modelId),
  ];
  return message ? { status: 400, type: "ValidationException", message } : undefined;
}
