import { load } from "@langchain/core/load";
import { Serializable } from "@langchain/core/load/serializable";
import {
  AIMessage,
  BaseMessage,
  ChatMessage,
  FunctionMessage,
  HumanMessage,
  RemoveMessage,
  SystemMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { Command, isCommand } from "@langchain/langgraph";
import { isJsonObject, type Json, type JsonObject } from "@/lib/domain/json";

/**
 * A tree is a value as JSON. Whatever JSON lacks is a node with the key `$`. A plain object that has that
 * key is itself wrapped in a node, so no data can imitate one.
 */
export type Tree = Json;
export type TreeNode = JsonObject & { $: string };

export function isNode(tree: Tree | undefined): tree is TreeNode {
  return isJsonObject(tree) && typeof tree.$ === "string";
}

const MESSAGE_CLASSES: Record<string, new (fields: never) => BaseMessage> = {
  ai: AIMessage,
  function: FunctionMessage,
  generic: ChatMessage,
  human: HumanMessage,
  remove: RemoveMessage,
  system: SystemMessage,
  tool: ToolMessage,
};

const isMessageField = (key: string, value: unknown): boolean =>
  value !== undefined && key !== "type" && !key.startsWith("lc_");

const isPlain = (value: object): boolean => Object.getPrototypeOf(value) === Object.prototype;

/** `replace` may give a tree of its own for any object or string. */
export function toTree(root: unknown, replace?: (value: object | string) => Tree | undefined): Tree {
  const ancestors: object[] = [];

  function convert(value: unknown): Tree {
    if (typeof value === "string") return replace?.(value) ?? value;
    if (typeof value === "number") return Number.isFinite(value) ? value : null;
    if (typeof value === "boolean" || value === null) return value;
    if (typeof value === "bigint") return { $: "bigint", value: String(value) };
    if (typeof value !== "object") return { $: "undefined" };
    if (ancestors.includes(value)) return "[Circular]";
    ancestors.push(value);
    const tree = replace?.(value) ?? convertObject(value);
    ancestors.pop();
    return tree;
  }

  function convertEntries(entries: [string, unknown][]): Tree {
    const converted = entries.map(([key, value]): [string, Tree] => [key, convert(value)]);
    const needsWrapping = entries.some(([key]) => key === "$" || key === "__proto__");
    return needsWrapping ? { $: "object", value: converted } : Object.fromEntries(converted);
  }

  function convertObject(value: object): Tree {
    if (Array.isArray(value)) return Array.from(value, convert);
    if (isPlain(value)) return convertEntries(Object.entries(value));
    if (BaseMessage.isInstance(value)) {
      const fields = Object.entries(value).filter(([key, field]) => isMessageField(key, field));
      return { $: "message", type: value.type, value: convertEntries(fields) };
    }
    if (isCommand(value)) {
      return { $: "command", value: convert({ update: value.update, goto: value.goto, graph: value.graph }) };
    }
    if (value instanceof Uint8Array) return { $: "bytes", value: Buffer.from(value).toString("base64") };
    if (value instanceof Set) return { $: "set", value: convert([...value]) };
    if (value instanceof Map) return { $: "map", value: convert([...value]) };
    if (value instanceof RegExp) return { $: "regexp", value: [value.source, value.flags] };
    if (value instanceof Error) return { $: "error", value: value.message };
    if (value instanceof Serializable && value.lc_serializable)
      return { $: "lc", value: JSON.stringify(value) };
    if ("toJSON" in value && typeof value.toJSON === "function") {
      const json: unknown = value.toJSON();
      return convert("lg_name" in value && value.lg_name === "Send" ? sendFields(value) : json);
    }
    return convertEntries(Object.entries(value));
  }

  return convert(root);
}

function sendFields(send: object): object {
  const { node, args, timeout } = send as Record<string, unknown>;
  return timeout === undefined ? { node, args } : { node, args, timeout };
}

export type Reviver = (node: TreeNode, revive: (tree: Tree) => unknown) => unknown;

/** Makes a fresh value, which shares nothing mutable with the tree. `other` revives what `replace` made. */
export async function fromTree(root: Tree, other?: Reviver): Promise<unknown> {
  const loading: Promise<unknown>[] = [];

  function revive(tree: Tree): unknown {
    if (typeof tree !== "object" || tree === null) return tree;
    if (Array.isArray(tree)) return tree.map(revive);
    if (isNode(tree)) return reviveNode(tree);
    const object: Record<string, unknown> = {};
    for (const key in tree) object[key] = revive(tree[key] as Tree);
    return object;
  }

  function reviveNode(node: TreeNode): unknown {
    // Each case knows the shape that `toTree` gave it.
    const value = revive(node.value ?? null) as never;
    switch (node.$) {
      case "message":
        return new (MESSAGE_CLASSES[String(node.type)] ?? ChatMessage)(value);
      case "undefined":
        return undefined;
      case "object":
        return Object.fromEntries(value);
      case "command":
        return new Command(value);
      case "bigint":
        return BigInt(value);
      case "bytes":
        return new Uint8Array(Buffer.from(value as string, "base64"));
      case "set":
        return new Set(value);
      case "map":
        return new Map(value);
      case "regexp":
        return new RegExp(value[0], value[1]);
      case "error":
        return new Error(value);
      case "lc": {
        // Only this is asynchronous, so it is filled in afterwards and the common case stays quick.
        const shell = {};
        const fill = (loaded: object): object =>
          Object.assign(Object.setPrototypeOf(shell, Object.getPrototypeOf(loaded)), loaded);
        loading.push(load<object>(value).then(fill));
        return shell;
      }
      default:
        if (other) return other(node, revive);
        throw new Error(`Stored history has an unknown kind of value: ${node.$}`);
    }
  }

  const value = revive(root);
  await Promise.all(loading);
  return value;
}
