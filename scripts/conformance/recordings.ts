import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

/** A mistake in the folder or the options, which needs no stack trace. */
export class InputError extends Error {}

const text = z
  .string()
  .nullish()
  .transform((content) => content ?? "");
const call = z.object({ id: z.string(), function: z.object({ name: z.string(), arguments: z.string() }) });
const message = z.object({
  role: z.enum(["system", "user", "assistant", "tool"]),
  content: text,
  tool_calls: z.array(call).nullish(),
  tool_call_id: z.string().nullish(),
});
const line = z.object({
  id: z.string(),
  messages: z.array(message),
  expected_actions: z.array(z.object({ name: z.string(), arguments: z.record(z.string(), z.json()) })),
  expected_outputs: z.array(z.coerce.string()),
  reward: z.number(),
});
const toolList = z.array(z.looseObject({ function: z.looseObject({ name: z.string() }) }));

export type Message = z.infer<typeof message>;

/** All that a scenario is made from. The reward is left out, so that it cannot shape one. */
export interface Conversation {
  name: string;
  instructions: string;
  messages: Message[];
  expectedActions: z.infer<typeof line>["expected_actions"];
  expectedOutputs: string[];
}

export interface RecordingSet {
  file: string;
  tools: z.infer<typeof toolList>;
  recordings: { id: string; passed: boolean; conversation: Conversation }[];
}

export function isFailure(result: Message): boolean {
  return result.content.startsWith("Error");
}

export function readJsonFile<T>(path: string, schema: z.ZodType<T>): T {
  return parseAt(path, schema, () => readFileSync(path, "utf8"));
}

/** Every NAME.jsonl of the folder, with NAME.tools.json or else the folder's only list of tools. */
export function readRecordings(directory: string): RecordingSet[] {
  const names = readdirSync(directory).sort();
  const toolFiles = names.filter((name) => name.endsWith(".tools.json"));
  return names
    .filter((file) => file.endsWith(".jsonl"))
    .map((file) => {
      const toolFile = toolFiles.length === 1 ? (toolFiles[0] as string) : file.replace(/jsonl$/, "tools.json");
      const lines = readFileSync(join(directory, file), "utf8").split("\n");
      return {
        file,
        tools: readJsonFile(join(directory, toolFile), toolList),
        recordings: lines.flatMap((source, index) => (source.trim() ? [recordingOf(source, file, index + 1)] : [])),
      };
    });
}

function recordingOf(source: string, file: string, number: number) {
  const recorded = parseAt(`${file}:${number}`, line, () => source);
  const system = recorded.messages.filter(({ role }) => role === "system");
  const spoken = recorded.messages.filter(({ role }) => role !== "system");
  const conversation: Conversation = {
    name: `line-${number}`,
    instructions: system.map(({ content }) => content).join("\n"),
    // The agent never answered the customer's parting message.
    messages: spoken.slice(0, spoken.findLastIndex(({ role }) => role !== "user") + 1),
    expectedActions: recorded.expected_actions,
    expectedOutputs: recorded.expected_outputs,
  };
  return { id: recorded.id, passed: recorded.reward === 1, conversation };
}

function parseAt<T>(place: string, schema: z.ZodType<T>, read: () => string): T {
  try {
    return schema.parse(JSON.parse(read().trim()));
  } catch (error) {
    throw new InputError(`${place}: ${error instanceof z.ZodError ? z.prettifyError(error) : String(error)}`);
  }
}
