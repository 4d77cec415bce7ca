// The parts of Bedrock's Converse API that the mock reads and writes, as they are on the wire.

export type Reasoning = { reasoningText?: { text: string; signature?: string }; redactedContent?: string };

type File = { format: string; source: { bytes: string } };

export type Block = {
  text?: string;
  json?: unknown;
  image?: File;
  video?: File;
  document?: File & { name: string };
  guardContent?: { text: { text: string } };
  toolUse?: { toolUseId: string; name: string; input: unknown };
  toolResult?: { toolUseId: string; content: Block[] };
  reasoningContent?: Reasoning;
  cachePoint?: { type: string; ttl?: string };
};

export type Message = { role: "user" | "assistant"; content: Block[] };

export type Tool = {
  toolSpec?: { name: string; description?: string; inputSchema: { json: Record<string, unknown> } };
  cachePoint?: Block["cachePoint"];
};

export type ConverseBody = {
  messages: Message[];
  system?: Block[];
  toolConfig?: { tools: Tool[]; toolChoice?: { auto?: object; any?: object; tool?: object } };
  guardrailConfig?: object;
  additionalModelRequestFields?: { thinking?: { type: string } };
  inferenceConfig?: { maxTokens?: number };
};

export type MockRequest = { modelId: string; streaming: boolean; authorization: string; body: ConverseBody };

export type Usage = {
  inputTokens: number;
  outputTokens: number;
  totalTokens: number;
  cacheReadInputTokens: number;
  cacheWriteInputTokens: number;
  cacheDetails: { ttl: string; inputTokens: number }[];
};

export type ServiceError = { status: number; type: string; message: string };

/** A `DemoReply` is one of these. */
export type MockReply = {
  text?: string;
  /** `json` is streamed in place of the arguments, so that it can be cut short. */
  toolCalls?: { name: string; args?: Record<string, unknown>; json?: string; id?: string }[];
  /** Signed by the mock. Empty text gives a block that has only its signature. */
  reasoning?: string;
  stopReason?: string;
  /** Answers with this instead. */
  error?: ServiceError;
  /** Ends the stream after the content and before its stop event. */
  breakWith?: "exception" | "reset" | "silence";
  /** The stream waits for this after the content. */
  holdUntil?: Promise<unknown>;
};

export type Answer = { content: Block[]; stopReason: string; usage: Usage };

/** A file's tokens do not follow from its bytes. This gives each about those of a large image. */
export const countTokens = (value: unknown): number =>
  Math.ceil(JSON.stringify(value, (key, item) => (key === "bytes" ? " ".repeat(6400) : item)).length / 4);
