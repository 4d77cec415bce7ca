import { HumanMessage } from "@langchain/core/messages";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import type { LangGraphRunnableConfig } from "@langchain/langgraph";
import { resolveBackend, StateBackend } from "deepagents";
import { ATTACHMENT_FOLDER } from "@/lib/domain/attachment";
import type { AgentConfig } from "../config";
import type { NewMessage } from "../run/run-contract";
import { routesToState } from "./backends";
import { asUtf8 } from "./text-encoding";

const ORIGINAL = ".original";
const NO_FILES = { state: { files: {} } };

type Upload = [path: string, content: Uint8Array];
type Delivery = { message: HumanMessage; files: object };

async function deliver(
  { stepId: id, text, attachments }: NewMessage,
  backend: AgentConfig["backend"],
  config: LangGraphRunnableConfig,
): Promise<Delivery> {
  if (attachments.length === 0) return { message: new HumanMessage({ id, content: text }), files: {} };
  const target = await resolveBackend(backend ?? new StateBackend(), { ...config, ...NO_FILES } as never);
  const inState = routesToState(target, ATTACHMENT_FOLDER);
  // Threads share any other backend, so there each message has a folder of its own.
  const folder = inState ? ATTACHMENT_FOLDER : `${ATTACHMENT_FOLDER}${id}/`;
  const files = await Promise.all(
    attachments.map(async ({ name, content }) => ({
      path: folder + name,
      original: content,
      ...(await asUtf8(content)),
    })),
  );
  // An encoding is only ever a guess, so whoever doubts it can go back to the bytes.
  const converted = files.filter(({ note, content, original }) => note && content !== original);
  const uploads = [
    ...converted.map(({ path, original }): Upload => [path + ORIGINAL, original]),
    ...files.map(({ path, content }): Upload => [path, content]),
  ];
  const results = await (inState ? new StateBackend(NO_FILES) : target).uploadFiles?.(uploads);
  const lines = files.map((file, i) => {
    const { path, note } = file;
    const error = results ? results[converted.length + i]?.error : "this agent takes no files";
    if (error) return `[Could not attach ${path}: ${error}]`;
    const kept = converted.includes(file) ? ` Its own bytes are in ${path}${ORIGINAL}` : "";
    return `[Attached: ${path}]${note ? ` [${note}.${kept}]` : ""}`;
  });
  return {
    message: new HumanMessage({ id, content: `${lines.join("\n")}\n\n${text}` }),
    files: (results as { filesUpdate?: object } | undefined)?.filesUpdate ?? {},
  };
}

/** The graph's input. Attachments that belong in state are part of it, and the rest are uploaded first. */
export async function deliverMessages(
  messages: NewMessage[],
  backend: AgentConfig["backend"],
  config: LangGraphRunnableConfig,
): Promise<{ messages: HumanMessage[]; files?: object }> {
  const deliverAll = (): Promise<Delivery[]> =>
    Promise.all(messages.map((message) => deliver(message, backend, config)));
  // A backend looks for the store where a running graph would have put it.
  const deliveries = await (messages.some(({ attachments }) => attachments.length > 0)
    ? AsyncLocalStorageProviderSingleton.runWithConfig(config, deliverAll, true)
    : deliverAll());
  const files = Object.assign({}, ...deliveries.map((delivery) => delivery.files));
  return {
    messages: deliveries.map((delivery) => delivery.message),
    ...(Object.keys(files).length > 0 && { files }),
  };
}
