// How a run relates to earlier and later runs: what it adds to its project's history, and what it compares with.
import { decide } from "../../core/gate/gate.ts";
import { judged } from "../../core/gate/statistics.ts";
import { shouldResetWindow } from "../../core/gate/window.ts";
import { compareAnswers } from "../../core/run/measures.ts";
import type { ScenarioResult } from "../../core/types/run.ts";
import type { Host } from "../host.ts";
import type { BaselineUpdate, TrialAddress } from "../project/baselines.ts";
import { evidenceOf } from "./gate.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** The most reference transcripts of each kind. A report has room for fewer, and each is a call to another object. */
const MAX_REFERENCES = 25;

/** What a run adds to its project's history. One that was cut short is not a fair sample, so it writes no baseline. */
export function baselineUpdatesOf(store: RunStore, record: RunRecord): BaselineUpdate[] {
  const { identity, request, policy, stopped } = record;
  if (request.regrade_of) return [];
  const writesBaseline = policy.writesBaseline && (stopped === null || stopped.reason === "fail_fast");
  const runId = identity.run_id;
  const down = writesBaseline ? store.scenariosDown : new Set();
  return [...store.scenarios()]
    .filter((row) => judged(row.candidate) > 0)
    .map((row) => {
      const update: BaselineUpdate = { fingerprint: row.info.fingerprint };
      const first = row.info.scripted ? store.firstAnswers(row.id) : undefined;
      if (first) update.answers = { runId, ...first };
      // An outage would make the scenario a known failure, which blocks no pull request.
      if (!writesBaseline || down.has(row.id)) return update;
      const trials = store.judgedTrials(row.id, "candidate");
      const passing = trials.findLast(({ status }) => status === "passed");
      update.baseline = {
        window: trials.map(({ status }) => (status === "passed" ? "P" : "F")).join(""),
        resetsWindow: shouldResetWindow(evidenceOf(row, policy), policy),
        commit: identity.commit,
        measures: store.measures(row.id, "candidate"),
        passing: passing && { runId, trial: passing.trial },
      };
      return update;
    });
}

/** Which of a scripted scenario's answers have changed since the previous run. */
export function answersOf(store: RunStore, { id, history: { previous } }: ScenarioRow): ScenarioResult["answers"] {
  const first = previous && store.firstAnswers(id);
  return first && previous && compareAnswers(first.digests, previous.digests);
}

/** Copies the conversations that reports compare with into this run, so that they outlive the runs they come from. */
export async function copyReferenceTranscripts(store: RunStore, { policy }: RunRecord, host: Host): Promise<void> {
  const transcriptAt = (address: TrialAddress | undefined) =>
    address &&
    host
      .run(address.runId)
      .transcript(address.trial)
      .catch(() => undefined);
  const rows = [...store.scenarios()];

  const regressed = rows.filter((row) => decide(evidenceOf(row, policy), policy).change === "regressed");
  for (const { id, history } of regressed.slice(0, MAX_REFERENCES)) {
    const live = store.judgedTrials(id, "baseline").find(({ status }) => status === "passed");
    const baseline_transcript = policy.live
      ? live && store.result(live.trial).transcript
      : await transcriptAt(history.baseline?.passing);
    store.addReferences(id, { baseline_transcript });
  }

  const changed = rows.filter((row) => answersOf(store, row)?.some((answer) => answer.changed));
  for (const { id, history } of changed.slice(0, MAX_REFERENCES))
    store.addReferences(id, { previous_transcript: await transcriptAt(history.previous) });
}
