import { GENERAL_PURPOSE_SUBAGENT, getHarnessProfile } from "deepagents";
import type { DeclaredSubagent, SubagentConfig } from "../config";

/** The stock one takes its parent's replacements for these, and none of its other middleware. */
const INHERITED =
  /^(Filesystem|Summarization|Skills|patchToolCalls|UnsupportedContent|\w*PromptCaching)Middleware$/;

type Parent = Pick<DeclaredSubagent, "skills" | "middleware" | "subagents">;

/** deepagents adds `general-purpose` where no middleware of ours reaches it, unless it is declared. */
export function withGeneralPurpose(parent: Parent, modelName: string): SubagentConfig[] {
  const declared = parent.subagents ?? [];
  const profile = getHarnessProfile(modelName);
  const custom = profile?.generalPurposeSubagent;
  if (custom?.enabled === false || declared.some(({ name }) => name === GENERAL_PURPOSE_SUBAGENT.name)) {
    return declared;
  }
  const prompt = [
    profile?.baseSystemPrompt ?? GENERAL_PURPOSE_SUBAGENT.systemPrompt,
    profile?.systemPromptSuffix,
  ];
  const generalPurpose: DeclaredSubagent = {
    ...GENERAL_PURPOSE_SUBAGENT,
    description: custom?.description ?? GENERAL_PURPOSE_SUBAGENT.description,
    systemPrompt: custom?.systemPrompt ?? prompt.filter(Boolean).join("\n\n"),
    skills: parent.skills,
    middleware: parent.middleware?.filter(({ name }) => INHERITED.test(name)),
  };
  return [generalPurpose, ...declared];
}
