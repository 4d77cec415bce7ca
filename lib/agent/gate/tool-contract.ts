import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { type InteropZodType, interopSafeParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { errorMessage, toFieldErrors } from "@/lib/domain/errors";
import {
  fromJsonText,
  isJsonObject,
  isRecord,
  type JsonObject,
  jsonEqual,
  toJsonText,
} from "@/lib/domain/json";
import { pastJsonLimit } from "@/lib/domain/limits";
import type { CheckedArgs, ToolContract } from "../registry";
import { checkAgainstJsonSchema, hashSchema, shapeToSchema } from "./json-schema";

const refuse = (message: string): CheckedArgs => ({ ok: false, fields: [{ path: [], message }] });

function asJson(value: unknown): JsonObject | undefined {
  try {
    const json = fromJsonText(toJsonText(value));
    return isJsonObject(json) ? json : undefined;
  } catch {
    return undefined;
  }
}

async function checkAgainstZod(
  args: JsonObject,
  zod: InteropZodType,
  schema: JsonObject,
): Promise<CheckedArgs> {
  const first = await interopSafeParseAsync(zod, args);
  if (!first.success) return { ok: false, fields: toFieldErrors(first.error.issues) };
  // The tool parses its arguments again. If that would change them again, keep them as they were given.
  const parsed = asJson(first.data);
  const second = parsed && (await interopSafeParseAsync(zod, parsed));
  const isSettled = second?.success && jsonEqual(asJson(second.data), parsed);
  return { ok: true, args: isSettled && parsed ? parsed : (shapeToSchema(args, schema) as JsonObject) };
}

function createContract(given: unknown): ToolContract {
  const zod = isInteropZodSchema(given) ? given : undefined;
  const schema = asJson(zod ? toJsonSchema(zod) : given) ?? {};
  return {
    schema,
    schemaHash: hashSchema(schema),
    async check(args) {
      if (!isRecord(args)) return refuse("Give the arguments as an object");
      const tooLarge = pastJsonLimit(args);
      if (tooLarge) return refuse(tooLarge);
      const json = asJson(args) ?? {};
      try {
        return zod ? await checkAgainstZod(json, zod, schema) : checkAgainstJsonSchema(json, schema);
      } catch (error) {
        return refuse(errorMessage(error));
      }
    },
  };
}

const contracts = new WeakMap<object, ToolContract>();

export function contractOf(tool: object): ToolContract {
  const contract = contracts.get(tool) ?? createContract("schema" in tool ? tool.schema : undefined);
  contracts.set(tool, contract);
  return contract;
}

/** `task` accepts any string as a subagent's name, and then throws. */
export function withKnownSubagents(contract: ToolContract, names: string[]): ToolContract {
  return {
    ...contract,
    async check(args) {
      const checked = await contract.check(args);
      if (!checked.ok || names.includes(String(checked.args.subagent_type))) return checked;
      return { ok: false, fields: [{ path: ["subagent_type"], message: `Use one of: ${names.join(", ")}` }] };
    },
  };
}
