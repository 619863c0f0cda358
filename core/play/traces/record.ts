// Adds what a trace shows to its turn, which may be an earlier one than the trial has reached.
import type { TracedSpan } from "../../net/traces-protocol.ts";
import { handoffTarget } from "../../tools/handoffs.ts";
import { entriesOf, reachesCaller } from "../../types/transcript.ts";
import { LIMITS } from "../../util/limits.ts";
import { recordModelCalls } from "../model-calls.ts";
import type { Trial, TrialState } from "../state.ts";
import { mergeCalls, requireMocksReached } from "../tool-calls/merge.ts";
import { recordHandoff } from "../tool-calls/record.ts";
import type { TraceEvidence } from "./evidence.ts";
import { countedSpans } from "./model-spans.ts";
import { placeSpans, spansToShow } from "./timeline.ts";
import type { SpanTree } from "./tree.ts";

/** Runs `work` on the state as it stood before the closing messages of `turn`. It must not wait for anything. */
function rewoundTo<T>(state: TrialState, turn: number, work: () => T): T {
  const { transcript, turns } = state;
  const lastCall = transcript.findLastIndex((entry) => entry.turn === turn && entry.role === "tool");
  const cut = transcript.findIndex(
    (entry, index) => entry.turn > turn || (entry.turn === turn && entry.role === "agent" && index > lastCall),
  );
  const laterEntries = transcript.splice(cut < 0 ? transcript.length : cut);
  const laterTurns = turns.splice(turns.findIndex((record) => record.turn === turn) + 1);
  try {
    return work();
  } finally {
    transcript.push(...laterEntries);
    turns.push(...laterTurns);
    state.measured = undefined;
  }
}

/** Adds the spans to the timeline. With `countsTokens`, those of model calls become the turn's tokens and cost. */
export function recordSpans(
  trial: Trial,
  tree: SpanTree,
  request: { turn: number; startMs: number; durationMs: number },
  countsTokens: boolean,
): void {
  const { state } = trial;
  const { turn } = request;
  const counted = new Map(countsTokens ? countedSpans(tree).map((span) => [span as TracedSpan, span.meaning]) : []);
  const room = LIMITS.timelineSpans - state.trace.filter(({ kind }) => kind === "span").length;
  const others = tree.spans.filter((span) => !counted.has(span));
  const shown = spansToShow(tree, others, room);
  rewoundTo(state, turn, () => {
    for (const { span, placement } of placeSpans(tree, request)) {
      if (shown.has(span)) state.trace.push({ kind: "span", turn, name: span.name, ...placement });
      const { models = [], tokens, type } = counted.get(span) ?? {};
      if (type) recordModelCalls(trial, [{ ...placement, models, tokens, isUncounted: !tokens && !span.error }]);
    }
  });
}

/** Adds the calls, handoffs and sources of a turn's traces. Throws a `Fault` if a mocked tool really ran. */
export function recordEvidence(trial: Trial, turn: number, traces: TraceEvidence[]): void {
  const { state } = trial;
  const entries = () => state.transcript.filter((entry) => entry.turn === turn);
  const calls = traces.flatMap((trace) => trace.calls);
  const newCalls = rewoundTo(state, turn, () => mergeCalls(trial, "traced", calls));

  // What the turn has already comes first: its source may spell the same target, or list the same documents, otherwise.
  if (!entriesOf(entries(), "state").some(({ handoff }) => handoff !== undefined)) {
    for (const target of traces.flatMap((trace) => trace.handoffs))
      rewoundTo(state, turn, () => recordHandoff(trial, target));
  }
  const messages = entriesOf(entries(), "agent").filter(reachesCaller);
  const sources = traces.flatMap((trace) => trace.sources ?? []);
  const answer = messages.at(-1);
  if (answer && sources.length > 0 && !messages.some((message) => message.sources)) answer.sources = sources;

  const ran = newCalls
    .filter((call) => !traces.some(({ onlyRequested }) => onlyRequested.has(call)))
    .map((call) => ({ ...call, handoff: handoffTarget(call.name, call.arguments) }));
  rewoundTo(state, turn, () => requireMocksReached(trial, ran, "The agent's trace shows"));
}
