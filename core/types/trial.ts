import * as z from "zod";
import { digest } from "../util/digest.ts";
import { parsedJson } from "../util/json.ts";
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

export const errorSource = z.enum([
  "agent_connection",
  "provider",
  "simulator",
  "judge",
  "mock",
  "check",
  "log",
  "engine",
]);
export type ErrorSource = z.infer<typeof errorSource>;

/** The errors that arise in grading. Grading a conversation again decides them anew. */
export const gradingErrorCode = z.enum([
  "missing_mock",
  "invented_detail",
  "missing_evidence",
  "unread_state",
  "masked_secret",
  "judge_failed",
  "misspelt_tool",
  "check_broke",
]);

/** An answer or a log is not in a form that can be read. That arises before grading, so a regrade keeps it. */
const playingErrorCode = z.enum(["unreadable_answer", "unreadable_log"]);
export type PlayingErrorCode = z.infer<typeof playingErrorCode>;

/** Why a trial has no verdict. Code reads `source`, `code` and `fatal`; `message` is only for people. */
export const trialError = z.object({
  source: errorSource.describe("What was at fault."),
  code: z
    .enum([...gradingErrorCode.options, ...playingErrorCode.options])
    .optional()
    .catch(undefined)
    .describe("The kind of error, if it arose during grading or the agent's answer could not be read."),
  fatal: z
    .boolean()
    .optional()
    .describe("True if every other trial would meet the same error, as with a rejected key."),
  message: z.string().describe("The explanation, written for people."),
  turn: z.number().optional().describe("The turn on which it happened."),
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
  "content_filter",
  "held_back",
  "incomplete_trace",
  "printed",
  "reused_ruling",
  "other",
]);

/** Something that a reader should know about a trial. Code reads `kind` and `turn`; `message` is only for people. */
export const note = z.object({ kind: noteKind.catch("other"), message: z.string(), turn: z.number().optional() });
export type Note = z.infer<typeof note>;

/** Whether a note is about its own trial. That turns were held back is said once, for the whole run. */
export const isAboutTrial = ({ kind }: Note) => kind !== "held_back";

/** Something that a connection may or may not report. An assertion on it is graded only if the connection does. */
export const capability = z.enum(["tool_calls", "handoff", "usage", "sources"]);
export type Capability = z.infer<typeof capability>;

export const quote = z.object({ turn: z.number(), quote: z.string() });

/**
 * One reason for a failed check, in a form that does not vary with the agent's wording or timing. Reports group by it.
 * `unmet` has no subject: all that matters is what the check expected.
 */
const cause = z.object({
  kind: z
    .enum([
      "missing_call",
      "too_few_calls",
      "too_many_calls",
      "different_call",
      "different_result",
      "forbidden_call",
      "forbidden_handoff",
      "missing_phrase",
      "forbidden_phrase",
      "unmet",
    ])
    .catch("unmet"),
  /** The tool or the phrase. */
  subject: z.string().optional(),
  /** What differs in a different call, which calls of the tool are meant, or how a phrase left the agent. */
  detail: z.string().optional(),
  /** The turn of the call, phrase or handoff at fault. Like the fields below, it does not tell two causes apart. */
  turn: z.number().optional(),
  /** The position of the call at fault among its turn's calls, from 0. */
  call: z.number().optional(),
  /** The field at fault in that call, such as `["arguments", "count"]`. */
  path: z.array(z.union([z.string(), z.number()])).optional(),
});
export type Cause = z.infer<typeof cause>;

const checkResult = span.extend({
  id: z
    .string()
    .optional()
    .describe("Unique in its scenario, such as `step-2/tool_called`. Absent in results from before checks had ids."),
  assertion: z.string().describe("The assertion's name."),
  status: z
    .enum(["passed", "failed", "errored", "skipped"])
    .describe("The check's result. It is `skipped` if an error or another failure kept it from being graded."),
  message: z
    .string()
    .optional()
    .describe("Why it did not pass. For a check that the judge passed, the judge's reason."),
  expected: z.string().optional().describe("What the check expected."),
  actual: z.string().optional().describe("What happened instead."),
  turn: z.number().optional().describe("The turn that the check concerns."),
  causes: z
    .array(cause)
    .optional()
    .describe("Why it failed, where that can be typed: a `kind`, such as `missing_call`, a `subject` and a `detail`."),
  failed_parts: z
    .array(z.object({ part: z.string(), message: z.string(), causes: z.array(cause).optional() }))
    .optional()
    .describe(
      "For a list or map of requirements: each `part` that failed, by its number or key, with its `message` and `causes`.",
    ),
  evidence: z
    .array(quote)
    .optional()
    .describe("The judge's quotes, as `{ turn, quote }`. Each was found in the transcript."),
  score: z.number().optional().describe("The judge's score, from 0 to 1."),
  criterion: z
    .object({
      min_score: z.number().optional(),
      turns: z.array(z.number()).optional(),
      context: z.array(z.string()).optional(),
      text: z.string().optional(),
    })
    .optional()
    .describe(
      "Set if the judge ruled on `expected`: any `min_score`, the `turns` that it was limited to, its `context` files, and its whole `text` if `expected` is cut short.",
    ),
});

/** One assertion's result in one trial. A fault of the agent's own service is the failed check `answers`. */
export const check = checkResult.extend({
  rulings: z
    .array(checkResult)
    .optional()
    .describe("For an `any_of`: the result of each criterion in it that the judge ruled on."),
});
export type Check = z.infer<typeof check>;

/** The id under which the gate tracks one part of a check, such as `transcript_excludes[2]`. */
export function partId(check: string, part: string): string {
  return `${check}[${part}]`;
}

/** The id of the check that a part belongs to. A check's own id is returned as it is. */
export function checkIdOf(id: string): string {
  return id.split("[", 1)[0] as string;
}

/** Whether a check is in a step's `expect`, and so looks at that step's turns only. */
export function isOfStep({ id }: Pick<Check, "id">): boolean {
  return id?.startsWith("step-") === true;
}

export const turnRecord = z.object({
  turn: z.number().describe("The turn's number."),
  step: z.number().optional().describe("The script step that it played, counted from 0."),
  first_ms: z.number().optional().describe("The agent's own time to its first output."),
  last_ms: z.number().describe("The agent's own time to the end of its answer, or to what cut the turn short."),
  unfinished: z
    .literal(true)
    .optional()
    .describe("A timeout, a fault or an error ended the turn before the agent had finished its answer."),
  recording_start_ms: z.number().optional().describe("With audio: where the turn begins in the call's recording."),
  recording_answer_ms: z.number().optional().describe("With audio: where the agent's answer begins in the recording."),
  dead_air_ms: z.number().optional().describe("With audio: the longest silence while the caller waited for the agent."),
  barge_in_ms: z
    .number()
    .optional()
    .describe("With audio: how long the agent kept talking after the caller interrupted on this turn."),
  tokens: z.number().optional().describe("The agent's tokens on this turn."),
  late_calls: z
    .array(z.string())
    .optional()
    .describe(
      "With the gateway: the tools that the model called only once the agent had answered. A check on one errors.",
    ),
  overlooked_calls: z
    .array(z.object({ names: z.array(z.string()), cause: z.string() }))
    .optional()
    .describe(
      "Signs that `response.tool_calls` missed a call: hashes of the `names` that it could have, and the `cause`. A check on one errors.",
    ),
  uncounted_calls: z.number().optional().describe("How many of its model calls gave no token count."),
  unseen: z
    .array(z.object({ capabilities: z.array(capability), reason: z.string() }))
    .optional()
    .describe(
      "The `capabilities` that its trace or the gateway could not show, and the `reason`. A check on one errors.",
    ),
});
export type TurnRecord = z.infer<typeof turnRecord>;

/** A name as `overlooked_calls` holds it. Any word of an answer may be there, and so a credential may be. */
export function overlookedName(name: string): string {
  return digest(name).slice(0, 8);
}

/** The numbers of the turns that played a script step. */
export function turnsOfStep({ turns }: { turns: TurnRecord[] }, step: number): number[] {
  return turns.filter((record) => record.step === step).map((record) => record.turn);
}

export const traceStep = z.object({
  kind: z
    .enum(["setup", "simulator", "agent", "model", "span", "tool", "state", "check", "judge", "teardown"])
    .describe(
      "Who or what the request went to. `model` is a call that the agent made to its own model, and `span` is from its trace.",
    ),
  turn: z.number().describe("The turn during which it was made."),
  start_ms: z.number().describe("When it began, counted from the start of the trial."),
  duration_ms: z.number().describe("How long it took."),
  name: z.string().optional().describe("For a tool, a check function, a model or a span: its name."),
  depth: z.number().optional().describe("For a step from the agent's trace: how deeply it is nested, from 1."),
  tokens: z.number().optional().describe("The tokens that it used."),
  fault: z.string().optional().describe("What went wrong, if it failed."),
  sent: z
    .array(z.number())
    .optional()
    .describe("For a model call through the gateway: what it was sent, as positions in `model_inputs`."),
});
export type TraceStep = z.infer<typeof traceStep>;

export const modelInput = z.object({
  role: z.enum(["tool_definition", "system", "user", "assistant", "tool"]).describe("What kind of input it is."),
  name: z.string().optional().describe("For a tool's definition: the tool's name."),
  text: z.string().describe("Its text. An assistant's tool calls follow its words, one on each line."),
  omitted: z.number().optional().describe("Its length, if it was past the limit and so was not kept."),
});
export type ModelInput = z.infer<typeof modelInput>;

export const stateReading = z.object({
  request: z.string().describe("A hash of the request as the scenario writes it."),
  variables: z.string().optional().describe("A hash of the variables that its URL names, if it names any."),
  step: z.number().optional().describe("For a `state` in an `expect`: its script step, counted from 0."),
  url: z.string().describe("The URL that was read, without its query."),
  status: z.number().optional().describe("The answer's HTTP status."),
  body: parsedJson.optional().describe("The answer's body, unless it was empty."),
  text: z.boolean().optional().describe("True if the body was plain text, and not JSON."),
  error: z.string().optional().describe("Why there is no answer to check."),
});
export type StateReading = z.infer<typeof stateReading>;

const mockState = z.object({ turn: z.number(), state: parsedJson });
export type MockState = z.infer<typeof mockState>;

/** What a `check` function decided. */
export const checkVerdict = z.object({
  pass: z.boolean(),
  reason: z.string().optional(),
  expected: z.string().optional(),
  actual: z.string().optional(),
  turn: z.number().optional(),
  read_tool_calls: z.boolean(),
});
export type CheckVerdict = z.infer<typeof checkVerdict>;

export const trialResult = z.object({
  status: z.enum(["passed", "failed", "errored"]).describe("The trial's result."),
  ended_by: ending.describe("Why the conversation ended."),
  error: trialError.nullable().describe("Why the trial has no verdict. Null unless it errored."),
  conversation_id: z.string().describe("The id that the agent was sent."),
  seed: z
    .number()
    .optional()
    .describe("Its own seed. With it as `--seed`, a scenario's first trial makes the same random choices."),
  channel: z.enum(["text", "voice"]).optional().describe("The scenario's channel."),
  medium: z.enum(["text", "audio"]).optional().describe("Whether text or real audio reached the agent."),
  recording: z
    .object({ seconds: z.number(), truncated: z.boolean() })
    .optional()
    .describe("For a call with audio: the recording's length in `seconds`, and whether it was `truncated`."),
  score: z.number().describe("The share of checks that passed."),
  transcript: z.array(entry).describe("The messages, tool calls and state changes, in order."),
  checks: z.array(check).describe("The result of each check."),
  judge_input: z
    .object({ now: z.string(), history: z.array(z.object({ role: z.enum(["caller", "agent"]), text: z.string() })) })
    .optional()
    .describe("If the judge ruled: the time (`now`) and the earlier messages (`history`) that it was shown."),
  usage: usage.describe("The trial's tokens and cost."),
  turns: z.array(turnRecord).describe("The timings of each turn."),
  shows: z
    .array(capability)
    .describe("What the agent's connection is known to report, so that assertions on it can be checked."),
  trace: z.array(traceStep).describe("Each outside request that the trial made, with its timing."),
  model_inputs: z
    .array(modelInput)
    .optional()
    .describe("With the gateway: each message and tool definition that the agent's model was sent, once."),
  state_readings: z
    .array(stateReading)
    .optional()
    .describe("What the services of the `state` checks answered. A regrade checks these again."),
  mock_states: z
    .array(mockState)
    .optional()
    .describe(
      "The `state` of the mock functions after each `turn` that changed it, as the package devalue flattens it.",
    ),
  function_verdicts: z
    .record(z.string(), checkVerdict.extend({ fixtures: z.string() }))
    .optional()
    .describe("What each check function decided, by a hash of the check. A regrade keeps those that were not edited."),
  unpriced_models: z.array(z.string()).optional().describe("The models that the agent was seen to call with no price."),
  notes: z.array(z.string()).describe("Remarks written for people, such as that a limit was reached."),
  typed_notes: z.array(note).optional().describe("The same notes, each with its kind. Absent in older results."),
  duration_seconds: z.number().describe("How long the trial took."),
});
export type TrialResult = z.infer<typeof trialResult>;
