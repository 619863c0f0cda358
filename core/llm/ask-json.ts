import * as z from "zod";
import type { Io } from "../net/io.ts";
import { Fault } from "../types/fault.ts";
import type { Tokens } from "../types/usage.ts";
import { isObject, type JsonObject, tryParseJson } from "../util/json.ts";
import { splitThinking, thinkingEnds } from "../util/thinking.ts";
import type { Completion } from "./apis/model-api.ts";
import { apiOf, complete, modelIdentity } from "./complete.ts";
import type { ModelConfig } from "./config.ts";
import { ApiErrorFault } from "./provider-errors.ts";

/** What earlier attempts at a question showed. It is saved with the trial, so its keys must not change. */
export type AskState = {
  /** The server rejected the request that had a `response_format`. */
  withoutFormat?: true;
  /** The last answer, and what was wrong with it. */
  unusable?: { answer: string; complaint: string };
};

export type AskResult<T> = { tokens?: Tokens } & ({ value: T } | { again: AskState } | { fault: Fault });

export type ParsedAnswer<T> = { value: T } | UnusableAnswer;

export interface UnusableAnswer {
  /** What is wrong with the answer, in whole sentences. */
  problem: string;
}

export interface JsonRequest<T> {
  role: "judge" | "simulator";
  /** What an error message calls the model. By default, its role. */
  shownAs?: string;
  system: string;
  user: string;
  /** From `strictSchema`. */
  schema: JsonObject;
  /** Checks the answer. What is wrong with it is shown to the model, and to the user if the next answer is no better. */
  read(answer: JsonObject): ParsedAnswer<T>;
}

/** The models that were seen to answer only without a `response_format`. */
const modelsWithoutFormat = new Set<string>();

/** Converts a zod object to a JSON Schema for structured output, which needs every property to be required. */
export function strictSchema(shape: z.ZodObject): JsonObject {
  const { $schema: _, ...schema } = z.toJSONSchema(shape);
  return schema as JsonObject;
}

/** Makes one request for a JSON answer. After `again`, call it once more with that state. Provider faults are thrown. */
export async function askJson<T>(
  config: ModelConfig,
  question: JsonRequest<T>,
  attempt: AskState | undefined,
  io: Io,
): Promise<AskResult<T>> {
  const { role, schema } = question;
  const { message } = apiOf(config);
  const identity = modelIdentity(config);
  const format = attempt?.withoutFormat || modelsWithoutFormat.has(identity) ? undefined : { name: role, schema };
  const items = [message("user", question.user)];
  if (attempt?.unusable) {
    const { answer, complaint: problem } = attempt.unusable;
    items.push(message("assistant", answer || "(no answer)"), message("user", correctionPrompt(problem)));
  }

  let completion: Completion;
  try {
    // The prompt holds the schema too, for servers that ignore the format silently.
    const system = `${question.system}\n\n${formatPrompt(schema)}`;
    completion = await complete({ config, role }, { system, items, format }, io);
  } catch (error) {
    if (format && mayRejectFormat(error)) return { again: { ...attempt, withoutFormat: true } };
    throw error;
  }
  if (attempt?.withoutFormat) modelsWithoutFormat.add(identity);

  const { tokens } = completion;
  const answer = lastSpeech(completion.texts);
  const parsed = readAnswer(question, answer, completion.stopped);
  if ("value" in parsed) return { tokens, value: parsed.value };
  if (!attempt?.unusable) return { tokens, again: { ...attempt, unusable: { answer, complaint: parsed.problem } } };
  const said = answer && ` It said: ${answer}`;
  return {
    tokens,
    fault: new Fault(role, `The ${question.shownAs ?? role} gave an unusable answer twice. ${parsed.problem}${said}`),
  };
}

function formatPrompt(schema: JsonObject): string {
  return `Answer with one JSON object and nothing else. It must follow this JSON Schema:\n${JSON.stringify(schema)}`;
}

function correctionPrompt(problem: string): string {
  return `That answer cannot be used. ${problem}\nSend the whole JSON object again, corrected, and nothing else.`;
}

/** Whether the server may have rejected `response_format`. Servers word that in many ways, so any bad request counts. */
function mayRejectFormat(error: unknown): boolean {
  if (!(error instanceof ApiErrorFault) || error.traits.endsRun) return false;
  const { status, message } = error.error;
  return status === 400 || status === 422 || /response_format|json_schema/.test(message);
}

function readAnswer<T>(question: JsonRequest<T>, answer: string, stopped: Completion["stopped"]): ParsedAnswer<T> {
  if (stopped === "length") return { problem: "The answer was cut off at the limit of output tokens." };
  if (stopped === "content_filter") return { problem: "The provider's content filter stopped the answer." };
  const json = jsonIn(answer);
  return json ? question.read(json) : { problem: "The answer is not one JSON object." };
}

/** The model's last message without its thinking, which may have begun in an earlier one. */
function lastSpeech(texts: string[]): string {
  const last = texts.at(-1) ?? "";
  const startsInThinking = splitThinking(texts.slice(0, -1).join("\n")).endsInThinking;
  // JSON that runs to the end of the message is not thinking, though one of its strings may mention a tag.
  const starts = [...(startsInThinking ? [] : [0]), ...thinkingEnds(last)];
  const json = starts.map((start) => last.slice(start)).find((rest) => isObject(tryParseJson(rest)));
  return json ?? splitThinking(last, startsInThinking).speech;
}

/** Finds the object in a code fence or among prose. If there are two, it takes neither. */
function jsonIn(text: string): JsonObject | undefined {
  const outermost = tryParseJson(text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1));
  if (isObject(outermost)) return outermost;
  const [fence, another] = text.matchAll(/^```\w*\r?\n(.*?)^```/gms);
  const fenced = another ? undefined : tryParseJson(fence?.[1] ?? "");
  return isObject(fenced) ? fenced : undefined;
}
