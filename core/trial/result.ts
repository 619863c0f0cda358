import type { Check, TrialResult } from "../result/trial.ts";
import { Secrets } from "../secrets.ts";
import { typeOfAgent } from "./agent-phase.ts";
import type { Trial } from "./state.ts";
import { agentOf } from "./state.ts";

const LONGEST_MESSAGE = 2000;

function clip<T extends string | undefined>(text: T): T {
  if (text === undefined || text.length <= LONGEST_MESSAGE) return text;
  return `${text.slice(0, LONGEST_MESSAGE).toWellFormed()}… (${text.length - LONGEST_MESSAGE} more characters)` as T;
}

function clipCheck(check: Check): Check {
  return { ...check, message: clip(check.message), expected: clip(check.expected), actual: clip(check.actual) };
}

/** A finished trial as it is stored and shown. Secrets go before any text is clipped, so that no half of one stays. */
export function resultOf(trial: Trial, secrets: Secrets): TrialResult {
  const state = new Secrets(trial.state.credentials ?? []).redact(secrets.redact(trial.state));
  const passed = state.checks.filter((check) => check.status === "passed").length;
  const verdict = passed === state.checks.length ? "passed" : "failed";
  const status = state.error ? "errored" : verdict;
  return {
    status,
    ended_by: state.endedBy ?? "error",
    error: state.error ? { ...state.error, message: clip(state.error.message) } : null,
    conversation_id: state.conversationId,
    channel: trial.scenario.channel,
    medium: typeOfAgent(agentOf(trial)).call ?? "text",
    score: state.checks.length > 0 ? passed / state.checks.length : Number(status === "passed"),
    transcript: state.transcript,
    checks: state.checks.map(clipCheck),
    usage: state.usage,
    turns: state.turns,
    shows: state.shows,
    trace: state.trace.map((step) => ({ ...step, fault: clip(step.fault) })),
    notes: [...state.notes, ...(state.unmatched ?? [])].map(clip),
    duration_seconds: (trial.io.now() - state.startedAt) / 1000,
  };
}
