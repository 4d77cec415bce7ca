import { checkAgainstJsonSchema } from "@/lib/agent/gate/json-schema";
import { agents } from "@/lib/agent/registry";
import { AppError, describeFields, parseInput } from "@/lib/domain/errors";
import { fromOptionalJsonText, type JsonObject } from "@/lib/domain/json";
import { jsonSchema } from "@/lib/domain/limits";
import type { Actor } from "@/lib/domain/people";
import { db } from "@/lib/infra/database";
import { type ActionRow, findAction } from "./action-rows";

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

/** What the tool would get if the actor edited the call to these arguments. It changes nothing. */
async function checkArgs(
  actor: Actor,
  input: { actionId: string; args: JsonObject },
): Promise<{ args: JsonObject }> {
  const row = await findAction(db(), actor, input.actionId);
  return { args: await validArgs(row, parseInput(jsonSchema, input.args)) };
}
