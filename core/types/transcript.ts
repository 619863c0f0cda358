import * as z from "zod";
import { parsedJson, parsedJsonObject } from "../util/json.ts";

const turn = z.number().describe("From 1. An agent that opens the conversation does so on turn 0.");

export const callerEntry = z.object({
  role: z.literal("caller"),
  turn,
  text: z.string(),
  simulated: z.boolean().optional(),
  meant: z.string().optional().describe("What the caller meant to say, where a voice style garbled it."),
  silence_seconds: z.number().optional(),
  dtmf: z.string().optional(),
  interrupts_after_ms: z.number().optional().describe("It cut into the answer before it, this long after that began."),
  input: parsedJson.optional(),
  attachments: z.array(z.string()).optional(),
});
export type CallerEntry = z.infer<typeof callerEntry>;

export const agentEntry = z.object({
  role: z.literal("agent"),
  turn,
  text: z.string(),
  interrupted: z.literal(true).optional().describe("The caller cut in, and `text` is only the part that was heard."),
  buttons: z.array(z.looseObject({ label: z.string() })).optional(),
  cards: z.array(z.looseObject({ title: z.string().optional() })).optional(),
  sources: z.array(parsedJson).optional(),
});
export type AgentEntry = z.infer<typeof agentEntry>;
export type AgentMessage = Omit<AgentEntry, "role" | "turn">;

export const toolEntry = z.object({
  role: z.literal("tool"),
  turn,
  name: z.string(),
  arguments: parsedJson,
  result: parsedJson.optional(),
  error: z.string().optional().describe("Present when the call failed."),
  origin: z
    .enum(["mocked", "live", "blocked", "signal", "invalid", "reported"])
    .describe(
      "Who answered: a mock, a live URL, no one, a signal, the engine (a malformed call), or the agent itself.",
    ),
  mock: z.string().optional().describe("The shared mock that answered."),
  unmatched: z
    .string()
    .optional()
    .describe("For a blocked call whose tool has a mock: the kind of entry, such as `case`, of which none matched."),
});
export type ToolEntry = z.infer<typeof toolEntry>;

export const guardrail = z.looseObject({
  name: z.string(),
  passed: z.boolean().optional(),
  confidence: z.number().optional(),
  action: z.string().optional(),
  reason: z.string().optional(),
});

/** What the agent said about the conversation, or what a signal made of a tool call. */
export const stateEntry = z.object({
  role: z.literal("state"),
  turn,
  variables: parsedJsonObject.optional(),
  removed_variables: z.array(z.string()).optional().describe("Variables that the agent no longer holds."),
  outcome: z.string().optional(),
  handoff: z.union([z.string(), z.literal(true)]).optional(),
  output: parsedJson.optional(),
  guardrails: z.array(guardrail).optional(),
  scores: parsedJsonObject.optional(),
  end: z.literal(true).optional(),
});
export type StateEntry = z.infer<typeof stateEntry>;
export type AgentState = Omit<StateEntry, "role" | "turn">;

export const entry = z.discriminatedUnion("role", [callerEntry, agentEntry, toolEntry, stateEntry]);
export type Entry = z.infer<typeof entry>;

export function entriesOf<Role extends Entry["role"]>(transcript: Entry[], role: Role) {
  return transcript.filter((item): item is Extract<Entry, { role: Role }> => item.role === role);
}

/** Everything of a message that the caller can read: its words, button labels and card titles. */
export function visibleTexts(message: AgentMessage): string[] {
  const labels = message.buttons?.map((button) => button.label) ?? [];
  const titles = message.cards?.map((card) => card.title ?? "") ?? [];
  return [message.text, ...labels, ...titles].filter((text) => text.trim() !== "");
}
