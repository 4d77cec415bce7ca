import { randomUUID } from "node:crypto";
import { Document } from "@langchain/core/documents";
import { AIMessage, HumanMessage, RemoveMessage, ToolMessage } from "@langchain/core/messages";
import { Annotation, MessagesAnnotation, REMOVE_ALL_MESSAGES, StateGraph } from "@langchain/langgraph";
import { PostgresSaver } from "@langchain/langgraph-checkpoint-postgres";
import fc from "fast-check";
import { expect, test } from "vitest";
import { clearHistoryCache } from "@/lib/agent/history/history-objects";
import { database } from "@/lib/infra/database";
import { useApp } from "../harness/app";
import { ourSaver } from "./savers";

const app = useApp();

const text = fc.oneof(
  fc.string({ unit: "binary" }),
  fc.string({ minLength: 1 }).map((part) => part.repeat(2_100)),
);
const data = fc.jsonValue({ maxDepth: 2 }).filter((value) => !JSON.stringify(value).includes("__proto__"));
const change = (type, fields = {}) => fc.record({ type: fc.constant(type), pick: fc.nat(), text, ...fields });
const changes = fc.oneof(
  { weight: 5, arbitrary: change("exchange", { data }) },
  ...["remove", "replace", "changeInPlace", "changeDeepInPlace", "summarise", "file", "fileInPlace"].map(
    (type) => change(type),
  ),
  change("custom", { data }),
);
const histories = fc.array(
  fc.record({ changes: fc.array(changes, { minLength: 1, maxLength: 3 }), cold: fc.boolean() }),
  {
    minLength: 3,
    maxLength: 6,
  },
);

function apply({ type, pick, text, data }, state, id) {
  const { messages, files } = state;
  const picked = messages[pick % messages.length];
  const caller = messages.findLast((message) => message.tool_calls?.length);
  const file = (content) => ({ content, modified_at: id });
  if (type === "exchange") {
    const calls = [{ id, name: "tool", args: { data, $: "text" } }];
    const artifact = [
      new Document({ pageContent: text, metadata: { data } }),
      new Set([1]),
      new Uint8Array([0, 255]),
    ];
    return {
      messages: [
        new AIMessage({ id: `a${id}`, content: [{ type: "text", text }], tool_calls: calls }),
        new ToolMessage({
          id: `t${id}`,
          content: text,
          tool_call_id: id,
          status: "error",
          artifact: { data },
        }),
      ],
      custom: artifact,
    };
  }
  if (type === "remove" && messages.length > 1) return { messages: [new RemoveMessage({ id: picked.id })] };
  if (type === "replace") return { messages: [new HumanMessage({ id: picked.id, content: text })] };
  if (type === "summarise") {
    return {
      messages: [
        new RemoveMessage({ id: REMOVE_ALL_MESSAGES }),
        new HumanMessage({ id, content: text }),
        ...messages.slice(-3),
      ],
    };
  }
  if (type === "file") return { files: { ...files, [`/${pick % 3}`]: file(text) } };
  if (type === "custom") return { custom: { data, map: new Map([[text, undefined]]), when: new Date(pick) } };
  if (type === "changeInPlace") picked.content = text;
  if (type === "changeDeepInPlace" && caller) caller.tool_calls[0].args.later = text;
  if (type === "fileInPlace") for (const one of Object.values(files)) one.content = text;
  return { messages: [], files };
}

const State = Annotation.Root({ ...MessagesAnnotation.spec, files: Annotation(), custom: Annotation() });

/** Plays each turn with a new saver, as each run has, and reads every state back. */
async function play(history, newSaver) {
  const config = { configurable: { thread_id: randomUUID() }, durability: "sync" };
  const compile = (turn, steps) =>
    new StateGraph(State)
      .addSequence(
        [0, 1, 2].map((i) => [
          `n${i}`,
          (state) => (steps[i] ? apply(steps[i], { files: {}, ...state }, `${turn}.${i}`) : {}),
        ]),
      )
      .addEdge("__start__", "n0")
      .compile({ checkpointer: newSaver(config.configurable.thread_id) });
  for (const [turn, { changes, cold }] of history.entries()) {
    if (cold) clearHistoryCache();
    await compile(turn, changes).invoke(
      { messages: [new HumanMessage({ id: `h${turn}`, content: "Go on" })] },
      config,
    );
  }
  clearHistoryCache();
  const states = [];
  for await (const { values, metadata } of compile(0, []).getStateHistory(config)) {
    const messages = values.messages?.map(({ lc_kwargs: _given, ...fields }) => fields);
    // The input's own checkpoint is saved while its first task runs, so stock storage can catch a later change in it.
    if (metadata.source !== "input") states.push({ ...values, messages });
  }
  return states;
}

test("our checkpointer returns the same states as stock PostgresSaver", { timeout: 240_000 }, async () => {
  await app.start({}, { COUNTERSIGN_WORKER: "off" });
  const stock = new PostgresSaver(database.get().pool, undefined, { schema: "stock" });
  await stock.setup();
  const property = fc.asyncProperty(histories, async (history) => {
    const expected = await play(history, () => stock);
    expect(expected).toHaveLength(history.length * 4);
    expect(await play(history, ourSaver)).toEqual(expected);
  });
  await fc.assert(property, {
    seed: Number(process.env.PROPERTY_SEED ?? 1),
    numRuns: Number(process.env.PROPERTY_RUNS ?? 25),
    endOnFailure: true,
  });
});
