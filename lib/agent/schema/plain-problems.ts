import type { $ZodRawIssue } from "zod/v4/core";
import { plural } from "@/lib/domain/text";

// What a validator found, in words for the reviewer who typed the value. The model reads the same.

const KINDS: Record<string, string> = {
  string: "text",
  number: "a number",
  integer: "a whole number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "an object",
  record: "an object",
  email: "an email address",
  url: "a URL",
  uri: "a URL",
  uuid: "a UUID",
  date: "a date, such as 2030-01-31",
  time: "a time, such as 09:30:00",
  datetime: "a date and time, such as 2030-01-31T09:30:00Z",
  "date-time": "a date and time, such as 2030-01-31T09:30:00Z",
};

const either = (words: string[]): string => new Intl.ListFormat("en", { type: "disjunction" }).format(words);
const kinds = (names: unknown): string =>
  either([names].flat().map((name) => KINDS[String(name)] ?? String(name)));
const options = (values: unknown): string =>
  either([values].flat().map((value) => (typeof value === "string" ? `“${value}”` : String(value))));

/** By the JSON Schema keyword that was broken, given its value. */
const PROBLEMS: Record<string, (limit: unknown) => string> = {
  type: (names) => `Must be ${kinds(names)}`,
  format: (name) => `Must be ${KINDS[String(name)] ?? `a valid ${name}`}`,
  enum: (values) => `Must be ${options(values)}`,
  const: (value) => `Must be ${options(value)}`,
  maximum: (limit) => `Must be ${limit} or less`,
  minimum: (limit) => `Must be ${limit} or more`,
  exclusiveMaximum: (limit) => `Must be less than ${limit}`,
  exclusiveMinimum: (limit) => `Must be more than ${limit}`,
  multipleOf: (step) => `Must be a multiple of ${step}`,
  maxLength: (limit) => `Must have at most ${plural(Number(limit), "character")}`,
  minLength: (limit) => (limit === 1 ? "Must not be empty" : `Must have at least ${limit} characters`),
  maxItems: (limit) => `Must have at most ${plural(Number(limit), "item")}`,
  minItems: (limit) => `Must have at least ${plural(Number(limit), "item")}`,
  uniqueItems: () => "Must not hold the same item twice",
  pattern: (pattern) => `Must fit the pattern ${pattern}`,
  anyOf: () => "Fits none of the forms that this field can take",
};

export function describeKeyword(keyword: string, limit: unknown): string | undefined {
  return limit === undefined ? undefined : PROBLEMS[keyword]?.(limit);
}

function describeBound(issue: $ZodRawIssue & { code: "too_big" | "too_small" }): string | undefined {
  const [side, limit] = issue.code === "too_big" ? ["max", issue.maximum] : ["min", issue.minimum];
  const unit = { string: "character", array: "item" }[issue.origin as string];
  if (unit && issue.exact) return `Must have exactly ${plural(Number(limit), unit)}`;
  if (unit) return describeKeyword(`${side}${unit === "item" ? "Items" : "Length"}`, limit);
  if (issue.origin !== "number" && issue.origin !== "int") return;
  return describeKeyword(issue.inclusive ? `${side}imum` : `exclusiveM${side.slice(1)}imum`, limit);
}

/** An error map for Zod. A message that the schema's author wrote comes before it. */
export function describeIssue(issue: $ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined ? "Required" : describeKeyword("type", issue.expected);
    case "too_big":
    case "too_small":
      return describeBound(issue);
    case "invalid_format":
      if (issue.format === "regex") return describeKeyword("pattern", issue.pattern);
      return issue.format in KINDS ? describeKeyword("format", issue.format) : undefined;
    case "invalid_value":
      return describeKeyword("enum", issue.values);
    case "not_multiple_of":
      return describeKeyword("multipleOf", issue.divisor);
    case "invalid_union":
      return describeKeyword("anyOf", true);
    case "custom":
      return "The tool does not accept this value";
  }
}
