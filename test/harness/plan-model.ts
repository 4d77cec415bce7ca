import { randomUUID } from "node:crypto";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { AIMessage } from "@langchain/core/messages";

export const call = (name, args = {}) => ({ name, args });

/** Each turn is a call, a list of calls made together, or text that ends the plan. */
export const plan = (...turns) => `PLAN ${JSON.stringify(turns)}`;

export const delegate = (subagent, ...turns) =>
  call("task", { subagent_type: subagent, description: plan(...turns) });

/**
 * Follows the plan in the latest user message, and then says "Done". It keeps no state, so it behaves the
 * same in any process and on any fork.
 */
export class PlanModel extends BaseChatModel {
  /** `onRequest(messages)` sees each request, and may wait or throw. */
  constructor(onRequest = () => {}) {
    super({});
    this.onRequest = onRequest;
  }

  _llmType() {
    return "plan";
  }

  bindTools() {
    return this;
  }

  async _generate(messages) {
    await this.onRequest(messages);
    const start = messages.findLastIndex((message) => message.type === "human");
    const turns = JSON.parse(/PLAN (.*)/s.exec(messages[start]?.text ?? "")?.[1] ?? "[]");
    const turn = turns[messages.slice(start).filter((message) => message.type === "ai").length] ?? "Done";
    const text = typeof turn === "string" ? turn : "";
    const calls = typeof turn === "string" ? [] : [turn].flat().map((one) => ({ id: randomUUID(), ...one }));
    return { generations: [{ text, message: new AIMessage({ content: text, tool_calls: calls }) }] };
  }
}
