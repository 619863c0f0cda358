// Why a check failed, in a form that is the same for the same fault in whichever trial or scenario.
import type { ScenarioResult } from "../../core/types/run.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import { type Cause, type Check, isOfStep, partId, type TrialResult } from "../../core/types/trial.ts";

/** One reason for which a check failed. */
export interface FailureCause extends Omit<Cause, "kind"> {
  /** The same for the same cause, in whichever scenario. */
  key: string;
  /** Absent if the check gave none. `misplaced_call` is a step's call that was made on another turn. */
  kind?: Cause["kind"] | "misplaced_call";
  /** The part of the check that it is about, if the check has several. */
  part?: string;
  /** The cause as it showed in this trial. */
  message: string;
  /** The cause without what differs between trials, if it can be put that way. */
  summary?: string;
}

type Kind = NonNullable<FailureCause["kind"]>;

/** `forbidden` and `wrong` are things that the agent did, and `missing` is something that it had not done. */
const KINDS: Record<
  Kind,
  { is?: "forbidden" | "wrong" | "missing"; summary?(subject: string, detail: string): string }
> = {
  forbidden_call: {
    is: "forbidden",
    summary: (tool, which) => `The agent made a forbidden call to ${tool} ${which}`.trim(),
  },
  forbidden_phrase: {
    is: "forbidden",
    summary: (phrase, how) => `The agent said ${phrase}${how && ` ${how}`}, which it must not`,
  },
  forbidden_handoff: { is: "forbidden", summary: (target) => `The agent handed off to ${target}, which it must not` },
  different_call: { is: "wrong", summary: (tool, fields) => `The agent called ${tool} differently (${fields})` },
  different_result: {
    is: "wrong",
    summary: (tool, fields) => `The call to ${tool} had a different result (${fields})`,
  },
  too_many_calls: { is: "wrong", summary: (tool) => `The agent made too many calls to ${tool}` },
  too_few_calls: { is: "missing", summary: (tool) => `The agent made too few calls to ${tool}` },
  missing_call: { is: "missing", summary: (tool) => `The agent did not call ${tool}` },
  misplaced_call: { is: "missing", summary: (tool) => `The agent did not call ${tool} on the turn that needs it` },
  missing_phrase: { is: "missing", summary: (phrase) => `The agent did not say ${phrase}` },
  unmet: {},
};

export function isForbidden({ kind = "unmet" }: FailureCause): boolean {
  return KINDS[kind].is === "forbidden";
}

/**
 * Why a check failed. Where a known failure got worse, the parts that were already failing are left out.
 * It is empty if the check failed only because the agent stopped answering.
 */
export function causesOf(check: Check, trial: TrialResult, { regressed_checks }: ScenarioResult): FailureCause[] {
  const { id = "", assertion, message = `${assertion} failed`, expected, actual, failed_parts: parts = [] } = check;
  if (assertion === "answers") {
    // The sentences after the first give advice, and quote what the agent's service sent.
    const [fault = message] = message.split(/\.(?:\s|$)/, 1);
    return [{ key: JSON.stringify([fault, trial.ended_by]), message: fault }];
  }
  const newParts = parts.filter(({ part }) => regressed_checks?.some((one) => one.id === partId(id, part)));
  const whole = { part: undefined, message, causes: check.causes };
  const described = [newParts, parts].find(({ length }) => length > 0) ?? [whole];
  const all = described.flatMap(({ part, message, causes }): FailureCause[] => {
    // With no typed cause, only exact repeats are merged.
    if (!causes?.length) return [{ key: JSON.stringify([message, expected, actual]), part, message }];
    return causes.map((cause) => {
      const { subject = "", detail = "" } = cause;
      const isCalled = entriesOf(trial.transcript, "tool").some(({ name }) => name === subject);
      const kind = cause.kind === "missing_call" && isCalled ? "misplaced_call" : cause.kind;
      const summary = KINDS[kind].summary?.(subject, detail);
      const key = JSON.stringify([kind, subject, detail, kind === "unmet" && [assertion, expected]]);
      // The check's own message may be about another of its causes, and does not say which calls are forbidden.
      const isOwnMessage = causes.length === 1 && kind !== "misplaced_call" && kind !== "forbidden_call";
      return { ...cause, key, kind, part, message: isOwnMessage ? message : (summary ?? message), summary };
    });
  });
  return all.filter((cause) => !followsFromNoAnswer(cause, check, trial));
}

/** An agent that stopped answering still did what it did. What it had not done yet, it might have gone on to do. */
function followsFromNoAnswer({ kind = "unmet" }: FailureCause, check: Check, { checks }: TrialResult): boolean {
  const stoppedOn = checks.find(({ assertion, status }) => assertion === "answers" && status === "failed")?.turn;
  const { is } = KINDS[kind];
  if (stoppedOn === undefined || is === "forbidden" || is === "wrong") return false;
  return (check.turn ?? stoppedOn) >= stoppedOn || (is === "missing" && !isOfStep(check));
}
