// The response format that an `http` agent uses when its config has no `response` mapping.
import * as z from "zod";
import { readTokens, sumTokens } from "../../llm/token-counts.ts";
import { showPath } from "../../match/difference.ts";
import { Fault } from "../../types/fault.ts";
import { type AgentMessage, type AgentState, guardrail } from "../../types/transcript.ts";
import { capability } from "../../types/trial.ts";
import {
  asList,
  asText,
  isObject,
  type Json,
  type JsonObject,
  parsedJson,
  parsedJsonObject,
  tryParseJson,
} from "../../util/json.ts";
import type { AgentReply } from "../agent-type.ts";
import { shapeOf } from "../response.ts";
import { callId, possibleArguments } from "./tool-calls.ts";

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
    // OpenAI's format puts the name and the arguments under `function`.
    (call) => (isObject(call) && isObject(call.function) ? { ...call, ...call.function } : call),
    z.looseObject({
      id: parsedJson.optional(),
      name: z.string().min(1),
      arguments: parsedJson.optional(),
      result: parsedJson.optional(),
      error: parsedJson.optional(),
    }),
  )
  .transform((call) => ({
    ...callId(call as JsonObject),
    name: call.name,
    arguments: readArguments(call.arguments),
    ...(call.arguments === undefined && possibleArguments(call as Json, [call.result, call.error])),
    ...(call.result !== undefined && { result: call.result }),
    ...(call.error ? { error: asText(call.error) } : {}),
  }));

/** One model call's usage, or a list with an entry for each call. */
const usage = parsedJson.transform((value, context) => {
  const entries = asList(value).filter((entry) => entry !== null);
  // If counts under other names were read as no usage, the agent would pass any limit on tokens.
  if (entries.some((entry) => !readTokens(entry) && (!isObject(entry) || Object.values(entry).some(Boolean))))
    context.addIssue("expected input_tokens and output_tokens, or total_tokens");
  return sumTokens(entries.map(readTokens));
});

/** SDKs leave the counts null when the provider gave none. That is not a call that cost nothing. */
function isUncounted(entry: Json): boolean {
  return isObject(entry) && !readTokens(entry) && Object.values(entry).includes(null);
}

/** Any other field is ignored. */
const responseBody = z.object({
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
type ResponseBody = z.infer<typeof responseBody>;

export const DEFAULT_FIELD_NAMES = Object.keys(responseBody.shape);

/** Parses a body in the default format, or throws a `Fault`. `invalidField` may supply the fault for a bad field. */
export function parseDefaultFormat(
  body: Json,
  who: string,
  invalidField?: (field: string, problem: string) => Fault,
): AgentReply {
  const unreadable = (what: string) =>
    new Fault("agent", `${who} answered ${what}. The body's shape: ${shapeOf(body)}`);
  if (!isObject(body)) throw unreadable("with JSON that is not an object such as { reply: string }");
  const names = Object.keys(body);
  if (names.length > 0 && !names.some((name) => DEFAULT_FIELD_NAMES.includes(name))) {
    throw unreadable(
      "with none of the fields that Tableread reads: its text belongs in `reply`, or at a path that `response.reply` gives",
    );
  }
  const { data, error } = responseBody.safeParse(body);
  if (error) {
    const [issue] = error.issues;
    const field = showPath(issue?.path.filter((step) => typeof step !== "symbol") ?? []);
    const problem = `an invalid \`${field}\` (${issue?.message.replace("Invalid input: ", "")})`;
    throw invalidField?.(String(issue?.path[0]), problem) ?? unreadable(`with ${problem}`);
  }
  return {
    messages: messagesOf(data),
    reportedCalls: data.tool_calls ?? [],
    state: stateOf(data),
    tokens: data.usage ?? undefined,
    ...(asList(body.usage).some(isUncounted) && { hasUncountedCall: true }),
    capabilities: capability.options.filter((name) => names.includes(name)),
  };
}

/** Buttons, cards and sources are attached to the last message. */
function messagesOf({ reply, buttons, cards, sources }: ResponseBody): AgentMessage[] {
  const messages = asList(reply ?? [])
    .filter((text) => text.trim() !== "")
    .map((text) => ({ text }));
  const extras = {
    ...(buttons?.length && { buttons }),
    ...(cards?.length && { cards }),
    ...(sources?.length && { sources }),
  };
  if (Object.keys(extras).length === 0) return messages;
  return [...messages.slice(0, -1), { text: messages.at(-1)?.text ?? "", ...extras }];
}

function stateOf({ variables, outcome, handoff, output, guardrails, scores, end }: ResponseBody) {
  const state: AgentState = {
    ...(variables && Object.keys(variables).length > 0 && { variables }),
    ...(outcome && { outcome }),
    ...(handoff && { handoff }),
    ...(output !== undefined && { output }),
    ...(guardrails?.length && { guardrails }),
    ...(scores && Object.keys(scores).length > 0 && { scores }),
    ...(end && { end }),
  };
  return Object.keys(state).length > 0 ? state : undefined;
}
