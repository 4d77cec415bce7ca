import { checkAgainstJsonSchema } from "@/lib/agent/gate/json-schema";
import { agents } from "@/lib/agent/registry";
import { AppError, describeFields } from "@/lib/domain/errors";
import { fromOptionalJsonText, type JsonObject } from "@/lib/domain/json";
import type { ActionRow } from "./action-rows";

/** This may run the user's own validators, so never call it inside a transaction. */
export async function validArgs(row: ActionRow, args: unknown): Promise<JsonObject> {
  const tool = agents.get().get(row.agent)?.findTool(row.subagentPath, row.tool);
  const checked =
    tool?.schemaHash === row.schemaHash
      ? await tool.check(args)
      : checkAgainstJsonSchema(args, fromOptionalJsonText<JsonObject>(row.schema) ?? {});
  if (!checked.ok) throw new AppError("invalid", describeFields(checked.fields), checked.fields);
  return checked.args;
}
