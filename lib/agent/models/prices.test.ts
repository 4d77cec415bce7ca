import { expect, test } from "vitest";
import { estimateCost } from "./prices";

const MILLION = 1e6;
const tokens = { input: MILLION, output: MILLION, cacheRead: 10 * MILLION, cacheWrite: MILLION };
const near = (input, output, saved) => ({
  input: expect.closeTo(input),
  output: expect.closeTo(output),
  saved: expect.closeTo(saved),
});

test.each([
  ["claude-haiku-4-5", near(3.25, 5, 8.75)],
  ["bedrock:global.anthropic.claude-haiku-4-5-20251001-v1:0", near(3.25, 5, 8.75)],
  ["bedrock:au.anthropic.claude-haiku-4-5-20251001-v1:0", near(3.575, 5.5, 9.625)],
  [
    "bedrock:arn:aws:bedrock:us-east-1:1:inference-profile/us.anthropic.claude-opus-4-6-v1",
    near(17.875, 27.5, 48.125),
  ],
  ["bedrock:us.anthropic.claude-opus-4-20250514-v1:0", near(48.75, 75, 131.25)],
  ["claude-sonnet-5-5", near(5.5, 10, 18.5)],
  ["claude-fable-5-1", near(25, 50, 95)],
  ["bedrock:us-gov.anthropic.claude-sonnet-5", null],
  ["bedrock:us.anthropic.claude-sonnet-4-9", null],
  ["gpt-x", null],
])("the list price of %s", (model, cost) => {
  expect(estimateCost(model, tokens, {})).toEqual(cost);
});

test.each([
  ["gpt-x", "openai:gpt-x"],
  ["llama3:latest", "ollama:llama3:latest"],
  ["bedrock:au.anthropic.claude-haiku-4-5-20251001-v1:0", "au.anthropic.claude-haiku-4-5-20251001-v1:0"],
])("%s takes the config's price for %s", (model, key) => {
  expect(estimateCost(model, tokens, { [key]: { input: 2, output: 8, cacheRead: 1 } })).toEqual(
    near(14, 8, 10),
  );
});

test("a write that is kept for an hour costs double, and saves nothing until it is read", () => {
  const written = { input: 0, output: 0, cacheRead: 0, cacheWrite: MILLION, keptForAnHour: MILLION };
  expect(estimateCost("claude-haiku-4-5", written, {})).toEqual(near(2, 0, -1));
});

test.each([
  ["claude-haiku-5-5", 100_000, near(0.01, 0, 0)],
  ["bedrock:us.anthropic.claude-sonnet-4-20250514-v1:0", 200_000, near(0.6, 0, 0)],
])("%s has no cost past a prompt of %i tokens, where its price changes", (model, input, cost) => {
  const prompt = { input, output: 0, cacheRead: 0, cacheWrite: 0 };
  expect(estimateCost(model, prompt, {})).toEqual(cost);
  expect(estimateCost(model, { ...prompt, cacheRead: 1 }, {})).toBeNull();
});
