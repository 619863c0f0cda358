import * as z from "zod";
import { toolNames } from "../../../core/llm/tool-names.ts";
import { InvalidInput } from "../../../core/types/diagnostic.ts";
import { type Entry, entriesOf, type ToolEntry } from "../../../core/types/transcript.ts";
import { asList, isObject, type Json, parsedJson, tryParseJson } from "../../../core/util/json.ts";
import { scenarioFromTranscript } from "../../shared/from-transcript.ts";
import type { ProjectConfig } from "../../shared/project-config.ts";
import { problemAt, type TextFile } from "../../shared/text-file.ts";
import type { Imported, Importer } from "../importer.ts";
import { conversationsIn, type JsonAtLine } from "./conversations.ts";

const callId = z.union([z.string(), z.number()]).transform(String).nullish();
const functionCall = z.object({ name: z.string().regex(/\S/), arguments: parsedJson.optional() });
const content = z
  .union([z.string(), z.array(z.union([z.string(), z.object({ text: z.string().optional() })]))])
  .nullish();

const chatMessage = z.discriminatedUnion("role", [
  z.object({ role: z.literal(["system", "developer"]) }),
  z.object({ role: z.literal("user"), content: content.unwrap().unwrap() }),
  z.object({
    role: z.literal("assistant"),
    content,
    tool_calls: z.array(z.object({ id: callId, function: functionCall })).nullish(),
    function_call: functionCall.nullish(),
  }),
  z.object({
    role: z.literal(["tool", "function"]),
    tool_call_id: callId,
    name: z.string().nullish(),
    content: parsedJson.optional(),
  }),
]);

/** JSON or JSON Lines in OpenAI's chat format. It gives a scenario for each conversation. */
export const chatLog: Importer = {
  extensions: [".json", ".jsonl", ".ndjson"],
  recognizes: ({ text }) => [text, text.split("\n", 1)[0] ?? ""].some((part) => tryParseJson(part) instanceof Object),
  read: (file, { config }) => readChatLog(file, config),
};

function readChatLog(file: TextFile, config: ProjectConfig): Imported {
  const tools = config.agent().tools?.map(({ name }) => name);
  const notes = new Set<string>();
  const scenarios = conversationsIn(file).map((messages) => {
    const reader = new ChatReader(file, tools, notes);
    for (const message of messages) reader.read(message);
    const transcript = config.redact(reader.finish());
    const [first] = entriesOf(transcript, "caller");
    if (!first)
      throw new InvalidInput([
        problemAt(file, messages[0]?.line() ?? 1, 'this conversation has no message with the role "user"'),
      ]);
    return scenarioFromTranscript(transcript, { name: first.text });
  });
  if (scenarios.some(({ assertions }) => assertions !== "none"))
    notes.add("The calls are expected exactly as they were made. If one was the mistake, correct its assertion.");
  return { scenarios, notes: [...notes] };
}

/** Builds a transcript from one conversation's messages, pairing each tool result with its call. */
class ChatReader {
  readonly #file: TextFile;
  readonly #tools: string[] | undefined;
  readonly #notes: Set<string>;
  readonly #transcript: Entry[] = [];
  /** The calls that have no result yet. This is a list, because ids are reused or missing in real logs. */
  #waiting: { id?: string | null; sentName: string; call: ToolEntry }[] = [];
  #turn = 0;

  constructor(file: TextFile, tools: string[] | undefined, notes: Set<string>) {
    this.#file = file;
    this.#tools = tools;
    this.#notes = notes;
  }

  read(item: JsonAtLine): void {
    const message = this.#parse(item);
    if (message.role === "user") {
      if (
        Array.isArray(message.content) &&
        message.content.some((part) => typeof part !== "string" && part.text === undefined)
      )
        this.#notes.add("Images, audio and files were left out. Add them with `attach`.");
      this.#transcript.push({ role: "caller", turn: ++this.#turn, text: textOf(message.content) });
    } else if (message.role === "assistant") {
      const text = textOf(message.content);
      if (text) this.#transcript.push({ role: "agent", turn: this.#turn, text });
      const calls = message.tool_calls?.length
        ? message.tool_calls
        : message.function_call
          ? [{ id: null, function: message.function_call }]
          : [];
      // An earlier call that got no result must not take that of a later one with the same id.
      this.#waiting = this.#waiting.filter(({ id }) => calls.every((call) => call.id !== id));
      for (const call of calls) this.#call(call.id, call.function);
    } else if (message.role === "tool" || message.role === "function") {
      const { tool_call_id: id, name } = message;
      const candidates = this.#waiting.filter((waiting) => !id || !waiting.id || waiting.id === id);
      const answered = candidates.find(({ sentName }) => sentName === name) ?? candidates[0];
      if (!answered) throw this.#problem(item, `this result${id ? ` for "${id}"` : ""} answers no earlier tool call`);
      answered.call.result = resultOf(message.content);
      this.#waiting = this.#waiting.filter((waiting) => waiting !== answered);
    }
  }

  /** Returns the transcript without the calls that cannot be used, and adds a note for each. */
  finish(): Entry[] {
    return this.#transcript.filter((entry) => {
      if (entry.role !== "tool") return true;
      const omission =
        this.#tools?.includes(entry.name) === false
          ? "the agent has no such tool"
          : entry.origin === "invalid" && "its arguments are not a JSON object";
      if (omission) this.#notes.add(`A call to ${entry.name} was left out: ${omission}.`);
      else if (entry.result === undefined)
        this.#notes.add(`A call to ${entry.name} has no result in the log. Check its mock.`);
      for (const number of omission ? [] : inexactNumbers([entry.arguments, entry.result ?? null]))
        this.#notes.add(
          `A call to ${entry.name} holds a number with too many digits to keep. It is written and compared as ${number}.`,
        );
      return !omission;
    });
  }

  #call(id: string | null | undefined, { name: sentName, arguments: given }: z.infer<typeof functionCall>): void {
    const parsed = typeof given === "string" ? tryParseJson(given.trim() || "{}") : (given ?? {});
    const name = toolNames(this.#tools ?? []).fromProvider(sentName);
    const call: ToolEntry = {
      role: "tool",
      turn: this.#turn,
      name,
      arguments: parsed ?? null,
      origin: isObject(parsed) ? "reported" : "invalid",
    };
    this.#transcript.push(call);
    this.#waiting.push({ id, sentName, call });
  }

  #parse(item: JsonAtLine) {
    const { value } = item;
    if (!isObject(value) || typeof value.role !== "string")
      throw this.#problem(
        item,
        'this is not a message with a "role"',
        'give a list of OpenAI chat messages, or { "messages": [...] }',
      );
    const { data, error } = chatMessage.safeParse({ ...value, role: value.role.trim().toLowerCase() });
    if ((data?.role === "user" || data?.role === "assistant") && asList(value.content).some(isToolPart))
      throw this.#problem(
        item,
        "this message holds a tool call or result among its content, which is not OpenAI's chat format",
        'give calls as "tool_calls", and results as messages with the role "tool"',
      );
    if (data) return data;
    const key = error.issues[0]?.path.join(".");
    if (key === "role")
      throw this.#problem(
        item,
        `unknown role "${value.role}"`,
        "choose from: system, developer, user, assistant, tool",
      );
    throw this.#problem(item, `this message's "${key}" is missing, or not in OpenAI's chat format`);
  }

  #problem(item: JsonAtLine, message: string, hint?: string): InvalidInput {
    return new InvalidInput([problemAt(this.#file, item.line(), message, hint)]);
  }
}

/** Recognizes other providers' tool parts: `{ type: "tool_use" }`, `{ toolResult }` or `{ functionCall }`. */
function isToolPart(part: Json): boolean {
  return isObject(part) && [part.type, ...Object.keys(part)].some((name) => /tool|function/i.test(String(name)));
}

function inexactNumbers(value: Json): number[] {
  if (typeof value === "number") return Math.abs(value) > Number.MAX_SAFE_INTEGER ? [value] : [];
  return typeof value === "object" ? Object.values(value ?? {}).flatMap(inexactNumbers) : [];
}

function textOf(said: z.infer<typeof content>): string {
  if (!Array.isArray(said)) return said ?? "";
  return said.flatMap((part) => (typeof part === "string" ? part : (part.text ?? []))).join("\n");
}

/** A tool's result. JSON text becomes data, which is easier to edit, unless a number in it would be written differently. */
function resultOf(given: Json | undefined): Json {
  const parts = z
    .array(z.object({ type: z.literal("text"), text: z.string() }))
    .min(1)
    .safeParse(given).data;
  const result = parts ? textOf(parts) : (given ?? "");
  if (typeof result !== "string") return result;
  const data = tryParseJson(result);
  const numbers = result.replace(/"(?:[^"\\]|\\.)*"/g, "").match(/-?\d[\d.e+-]*/gi) ?? [];
  return typeof data === "object" && data !== null && numbers.every((typed) => String(Number(typed)) === typed)
    ? data
    : result;
}
