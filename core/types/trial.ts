import * as z from "zod";
import { span } from "./diagnostic.ts";
import { entry } from "./transcript.ts";
import { usage } from "./usage.ts";

export const gradedEndings = ["script", "caller", "agent", "max_turns", "max_tool_steps"] as const;
export const ending = z.enum([...gradedEndings, "no_answer", "no_answer_in_time", "agent_fault", "error", "cancelled"]);
export type Ending = z.infer<typeof ending>;

/** Whether the agent's service broke or hung, which says nothing of how the agent behaves. */
export function isServiceFault(ended: Ending): boolean {
  return ended === "agent_fault" || ended === "no_answer_in_time";
}

export const errorSource = z.enum(["agent_connection", "provider", "simulator", "judge", "mock", "engine"]);
export type ErrorSource = z.infer<typeof errorSource>;

/** The errors that arise in grading. Grading a conversation again decides them anew. */
export const gradingErrorCode = z.enum([
  "missing_mock",
  "invented_detail",
  "missing_evidence",
  "masked_secret",
  "judge_failed",
]);

/** Why a trial has no verdict. Code reads `source`, `code` and `fatal`; `message` is only for people. */
export const trialError = z.object({
  source: errorSource,
  code: gradingErrorCode.optional().catch(undefined).describe("Set when the error arose in grading."),
  fatal: z.boolean().optional().describe("Every other trial would meet it too, as with a refused key."),
  message: z.string(),
  turn: z.number().optional(),
});
export type TrialError = z.infer<typeof trialError>;

const noteKind = z.enum([
  "max_turns",
  "max_tool_steps",
  "repeated_goodbyes",
  "missed_interruption",
  "invented_detail",
  "simulator_failed",
  "missing_mock",
  "unmatched_mapping",
  "teardown_failed",
  "restarted",
  "other",
]);

/** Something that a reader should know about a trial. Code reads `kind` and `turn`; `message` is only for people. */
export const note = z.object({ kind: noteKind.catch("other"), message: z.string(), turn: z.number().optional() });
export type Note = z.infer<typeof note>;

/** Something that a connection may or may not report. An assertion on it is graded only if the connection does. */
export const capability = z.enum(["tool_calls", "handoff", "usage", "sources"]);
export type Capability = z.infer<typeof capability>;

export const quote = z.object({ turn: z.number(), quote: z.string() });

/** One assertion's result in one trial. A fault of the agent's own service is the failed check `answers`. */
export const check = span.extend({
  id: z
    .string()
    .optional()
    .describe("Unique in its scenario, such as `step-2/tool_called`. Absent in results from before checks had ids."),
  assertion: z.string(),
  status: z.enum(["passed", "failed", "errored", "skipped"]),
  message: z.string().optional().describe("Why it did not pass, understandable alone. The judge's reason for a pass."),
  expected: z.string().optional(),
  actual: z.string().optional(),
  turn: z.number().optional(),
  evidence: z.array(quote).optional().describe("The judge's quotes, each verified against the transcript."),
  score: z.number().optional(),
});
export type Check = z.infer<typeof check>;

export const turnRecord = z.object({
  turn: z.number(),
  step: z.number().optional().describe("The script step that it played, from 0."),
  first_ms: z.number().optional().describe("The agent's own time to its first output."),
  last_ms: z.number().describe("The agent's own time to the end of its answer."),
  dead_air_ms: z.number().optional().describe("With audio: the longest silence while the caller waited for the agent."),
  barge_in_ms: z.number().optional().describe("With audio: how long the agent went on once this turn's caller cut in."),
  tokens: z.number().optional(),
});
export type TurnRecord = z.infer<typeof turnRecord>;

/** The numbers of the turns that played a script step. */
export function turnsOfStep({ turns }: { turns: TurnRecord[] }, step: number): number[] {
  return turns.filter((record) => record.step === step).map((record) => record.turn);
}

export const traceStep = z.object({
  kind: z.enum(["setup", "simulator", "agent", "tool", "judge", "teardown"]),
  turn: z.number(),
  start_ms: z.number().describe("Since the trial began."),
  duration_ms: z.number(),
  name: z.string().optional(),
  tokens: z.number().optional(),
  fault: z.string().optional(),
});
export type TraceStep = z.infer<typeof traceStep>;

export const trialResult = z.object({
  status: z.enum(["passed", "failed", "errored"]),
  ended_by: ending,
  error: trialError.nullable(),
  conversation_id: z.string(),
  channel: z.enum(["text", "voice"]).optional(),
  medium: z.enum(["text", "audio"]).optional().describe("Whether words or real audio reached the agent."),
  recording: z.object({ seconds: z.number(), truncated: z.boolean() }).optional(),
  score: z.number().describe("The share of checks passed."),
  transcript: z.array(entry),
  checks: z.array(check),
  usage,
  turns: z.array(turnRecord),
  shows: z.array(capability),
  trace: z.array(traceStep),
  notes: z.array(z.string()).describe("What a reader should know, such as a cap that was reached."),
  typed_notes: z.array(note).optional().describe("The same notes, each with its kind. Absent in older results."),
  duration_seconds: z.number(),
});
export type TrialResult = z.infer<typeof trialResult>;
