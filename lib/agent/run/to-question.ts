import type { Interrupt } from "@langchain/langgraph";
import { fromJsonText, isJsonObject, type Json, type JsonObject, toJsonText } from "@/lib/domain/json";
import { storable } from "@/lib/domain/text";
import type { CallSite, Question } from "./run-contract";

const SUMMARY_LENGTH = 2_000;
const TEXT_KEYS = ["question", "message", "prompt", "text", "description"];
const MIDDLEWARE: CallSite = { tool: "middleware", subagentPath: [], stepId: null, batchId: null };

/** An `interrupt()` as an action. A value that is not an object becomes `{ question }`. */
export function toQuestion(interrupt: Interrupt, site: CallSite = MIDDLEWARE): Question {
  const value = fromJsonText<Json>(toJsonText(interrupt.value));
  const args = isJsonObject(value) ? value : { question: value };
  const text = TEXT_KEYS.map((key) => args[key]).find((field) => typeof field === "string");
  return {
    ...site,
    key: interrupt.id ?? "",
    summary: storable((text?.trim() || `${site.tool} has a question`).slice(0, SUMMARY_LENGTH)),
    args,
    schema: "response_schema" in interrupt ? ((interrupt.response_schema as JsonObject) ?? null) : null,
  };
}
