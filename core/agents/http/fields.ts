import * as z from "zod";
import { guardrail } from "../../types/transcript.ts";
import type { Tokens } from "../../types/usage.ts";
import { asText, isObject, type Json, parsedJson, parsedJsonObject, tryParseJson } from "../../util/json.ts";
import { unreadIn } from "./tools.ts";

/** Many serialisers write an unset field as null. */
function withoutNulls(value: unknown): unknown {
  return isObject(value) ? Object.fromEntries(Object.entries(value).filter(([, item]) => item !== null)) : value;
}

const button = z.preprocess(
  (value) => (typeof value === "string" ? { label: value } : value),
  z.looseObject({ label: z.string() }),
);

const card = z.preprocess(withoutNulls, z.looseObject({ title: z.string().optional() }));

function readArguments(value: Json | undefined): Json {
  if (value === undefined || value === null || value === "") return {};
  return typeof value === "string" ? (tryParseJson(value) ?? value) : value;
}

const toolCall = z
  .preprocess(
    // OpenAI's form keeps the name and the arguments under `function`.
    (call) => (isObject(call) && isObject(call.function) ? { ...call, ...call.function } : call),
    z.looseObject({
      name: z.string().min(1),
      arguments: parsedJson.optional(),
      result: parsedJson.optional(),
      error: parsedJson.optional(),
    }),
  )
  .transform((call) => ({
    name: call.name,
    arguments: readArguments(call.arguments),
    ...(call.arguments === undefined && unreadIn(call as Json, [call.result, call.error])),
    ...(call.result !== undefined && { result: call.result }),
    ...(call.error ? { error: asText(call.error) } : {}),
  }));

const count = z.number().nonnegative().nullish();

const usage = z
  .looseObject({ input_tokens: count, output_tokens: count, prompt_tokens: count, completion_tokens: count })
  .transform((counts, context): Tokens | undefined => {
    const input = counts.input_tokens ?? counts.prompt_tokens ?? undefined;
    const output = counts.output_tokens ?? counts.completion_tokens ?? undefined;
    if (input !== undefined || output !== undefined) return { input_tokens: input ?? 0, output_tokens: output ?? 0 };
    // Counts under other names, read as none, would pass any limit on tokens.
    if (Object.values(counts).some(Boolean)) context.addIssue("expected input_tokens and output_tokens");
    return undefined;
  });

/** What an HTTP agent may answer. Other fields are ignored. */
export const answerFields = z.object({
  reply: z.union([z.string(), z.array(z.string())], "expected a string or a list of strings").nullish(),
  buttons: z.array(button).nullish(),
  cards: z.array(card).nullish(),
  sources: z.array(parsedJson).nullish(),
  tool_calls: z.array(toolCall).nullish(),
  variables: parsedJsonObject.nullish(),
  output: parsedJson.optional(),
  outcome: z.string().nullish(),
  handoff: z.union([z.string(), z.boolean()], "expected a target's name, true or false").nullish(),
  guardrails: z.array(z.preprocess(withoutNulls, guardrail)).nullish(),
  scores: parsedJsonObject.nullish(),
  end: z.boolean().nullish(),
  usage: usage.nullish(),
});
export type AnswerFields = z.infer<typeof answerFields>;
