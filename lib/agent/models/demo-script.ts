/** A tool call that the model made, with what came back. */
export type DemoCall = { name: string; args: Record<string, unknown>; result: string };

/** A user's message and what has happened since. */
export type DemoExchange = {
  message: string;
  /** Oldest first. */
  calls: DemoCall[];
  /** The last thing that the model said, or "". */
  reply: string;
};

/** The latest exchange, with those before it, oldest first. */
export type DemoTurn = DemoExchange & { earlier: DemoExchange[] };

/** A reply with no tool calls ends the turn. */
export type DemoReply = { text?: string; toolCalls?: { name: string; args: Record<string, unknown> }[] };

/** Rules that stand in for a model, so that an agent can be tried offline. Called once for each model step. */
export type DemoScript = (turn: DemoTurn) => DemoReply;
