import { AIMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { ANY_INPUT, fitInput } from "./fit-input";

const fitted = async (fields) => (await fitInput([new AIMessage(fields)], ANY_INPUT)).messages[0];

test("a name that a model made up, and half of a pair that it wrote, are mended for any provider", async () => {
  const call = { id: "1", name: "rooms.book", args: { note: ["a\ud83d"], "\udc00": "\\ud83d" } };
  const reply = await fitted({
    content: [
      { type: "text", text: "\udc00😀" },
      { type: "tool_use", ...call },
    ],
    tool_calls: [call],
  });
  expect(reply.content).toEqual([{ type: "text", text: "\ufffd😀" }]);
  expect(reply.tool_calls).toEqual([
    {
      id: "1",
      name: expect.stringMatching(/^rooms_book_\w+$/),
      args: { note: ["a\ufffd"], "\ufffd": "\\ud83d" },
    },
  ]);
});

test("a sound reply is sent as it is", async () => {
  const reply = new AIMessage({ content: "😀", tool_calls: [{ id: "1", name: "pay", args: {} }] });
  expect((await fitInput([reply], ANY_INPUT)).messages[0]).toBe(reply);
});
