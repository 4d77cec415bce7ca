import { once } from "node:events";
import { createServer } from "node:http";
import { createDeepAgent } from "deepagents";
import { tool } from "langchain";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { modelMiddleware } from "./model-middleware";
import { usageOf } from "./reply-record";
import { resolveModel } from "./resolve-model";

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["groq:llama-3.3-70b-versatile", "run npm install @langchain/groq"],
  ["us.anthropic.claude-sonnet-4-5-20250929-v1:0", "write it as bedrock:us.anthropic.claude-sonnet-4-5"],
  ["gpt-5", "write it as provider:id"],
  ["bedrock:us.anthropic.claude-sonnet-4-6", "has no region: set AWS_REGION"],
])("the model %s stops the start with the fix", async (model, fix) => {
  vi.stubEnv("AWS_REGION", "");
  vi.stubEnv("AWS_DEFAULT_REGION", "");
  await expect(resolveModel({ model })).rejects.toMatchObject({
    name: "StartupError",
    message: expect.stringContaining(fix),
  });
});

function anthropicEvents({ json, text, stop }) {
  const usage = { input_tokens: 1000, output_tokens: 0 };
  const [content_block, delta] = json
    ? [
        { type: "tool_use", id: `toolu_${json.length}`, name: "pay", input: {} },
        { type: "input_json_delta", partial_json: json },
      ]
    : [
        { type: "text", text: "" },
        { type: "text_delta", text },
      ];
  return [
    { type: "message_start", message: { id: `msg_${stop}`, role: "assistant", content: [], usage } },
    { type: "content_block_start", index: 0, content_block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: stop }, usage: { output_tokens: 200 } },
    { type: "message_stop" },
  ];
}

test("another provider runs tools, is kept from a cut-off call, and is priced", async () => {
  const replies = [
    { json: '{"amount":18', stop: "max_tokens" },
    { json: '{"amount":180}', stop: "tool_use" },
    { text: "Paid.", stop: "end_turn" },
  ];
  const server = createServer((_, response) => {
    response.setHeader("content-type", "text/event-stream");
    const events = anthropicEvents(replies.shift());
    response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(""));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const modelOptions = { apiKey: "dummy", anthropicApiUrl: `http://127.0.0.1:${server.address().port}` };
  const { model } = await resolveModel({ model: "anthropic:claude-haiku-4-5", modelOptions });
  const paid = [];
  const pay = tool(({ amount }) => `${paid.push(amount)}`, {
    name: "pay",
    schema: z.object({ amount: z.number() }),
  });
  const agent = createDeepAgent({ model, tools: [pay], middleware: modelMiddleware() });
  const callbacks = [{ name: "streaming", lc_prefer_streaming: true }];
  const reply = (await agent.invoke({ messages: "Pay" }, { callbacks })).messages.at(-1);

  expect([reply.text, paid]).toEqual(["Paid.", [180]]);
  expect(usageOf(reply)).toMatchObject({ input: 1000, output: 200, cost: { input: 0.001, output: 0.001 } });
});
