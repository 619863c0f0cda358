// Each of these must fail to type-check. If one did not, its directive would be the error.
import { type Assertion, type CheckFunction, grade, run, type Scenario } from "tableread";

// @ts-expect-error: only the public names are exported.
export type Hidden = import("tableread").CommonOptions;

export const assertions: Assertion[] = [
  // @ts-expect-error: a misspelt assertion.
  { transcript_contain: "a" },
  // @ts-expect-error: the short name is for a step's `expect`.
  { contains: "a" },
  // @ts-expect-error: a call needs a name.
  { tool_called: { with: {} } },
  // @ts-expect-error: a RegExp is not data.
  { reply: /a/ },
  // @ts-expect-error: alternatives are assertions too.
  { any_of: [{ turns_under: "3" }] },
];

export const scenarios: Scenario[] = [
  // @ts-expect-error: it has no name.
  { script: ["Hi"] },
  // @ts-expect-error: a misspelt key of a step.
  { scenario: "a", script: [{ callr: "Hi" }] },
  // @ts-expect-error: there is no such style.
  { scenario: "a", persona: { style: "grumpy" } },
];

// @ts-expect-error: text is no verdict.
export const check: CheckFunction = () => "passed";

export async function calls() {
  // @ts-expect-error: a misspelt option.
  await run({ tag: ["a"] });
  // @ts-expect-error: a function is no agent.
  await run({ agent: () => "Hello" });
  // @ts-expect-error: an `http` agent needs a URL.
  await run({ agent: { type: "http" } });
  // @ts-expect-error: that key is of another type of agent.
  await run({ agent: { type: "http", url: "", prompt: "Help." } });
  // @ts-expect-error: a model needs its id.
  await run({ models: { judge: {} } });
  // @ts-expect-error: there is nothing to check.
  await grade([], {});
  // @ts-expect-error: a whole result is no conversation.
  await grade(await run(), { assertions });
  // @ts-expect-error: there is no such verdict.
  return (await run()).verdict === "ok";
}
