// How a run's conversations relate to those of earlier and later runs.
import { judged } from "../../core/gate/statistics.ts";
import { compareAnswers } from "../../core/run/measures.ts";
import type { ScenarioResult } from "../../core/types/run.ts";
import type { Host } from "../host.ts";
import type { TrialAddress } from "../project/baselines.ts";
import type { RunObservations } from "../project/object.ts";
import type { GateState } from "./gate.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** The most reference transcripts of each kind. A report has room for fewer, and each is a call to another object. */
const MAX_REFERENCES = 25;

/** What a run saw, for later runs to compare with. A regrade saw nothing new. */
export function observationsOf(
  store: RunStore,
  rows: ScenarioRow[],
  { identity, request }: RunRecord,
): RunObservations {
  if (request.regrade_of) return { fingerprints: [], answers: [], toolsCalled: [] };
  const judgedRows = rows.filter((row) => judged(row.candidate) > 0);
  return {
    fingerprints: judgedRows.map(({ info }) => info.fingerprint),
    answers: judgedRows.flatMap(({ id, info }): RunObservations["answers"] => {
      const first = info.scripted ? store.results.firstAnswers(id) : undefined;
      return first ? [[info.fingerprint, { runId: identity.run_id, ...first }]] : [];
    }),
    toolsCalled: store.results.toolsCalled,
  };
}

/** Which of a scripted scenario's answers have changed since the previous run. */
export function answersOf(store: RunStore, { id, history: { previous } }: ScenarioRow): ScenarioResult["answers"] {
  const first = previous && store.results.firstAnswers(id);
  return first && previous && compareAnswers(first.digests, previous.digests);
}

/** Copies the conversations that reports compare with into this run, so that they outlive the runs they come from. */
export async function copyReferenceTranscripts(
  store: RunStore,
  { rows, assessment }: GateState,
  host: Host,
): Promise<void> {
  const { policy } = store.requireRecord();
  const transcriptAt = (address: TrialAddress | undefined) =>
    address &&
    host
      .run(address.runId)
      .transcript(address.trial)
      .catch(() => undefined);

  const regressed = rows.filter(({ id }) => assessment.decisions[id]?.change === "regressed");
  for (const { id, history } of regressed.slice(0, MAX_REFERENCES)) {
    const live = store.results.judgedTrials(id, "baseline").find(({ status }) => status === "passed");
    const baseline_transcript = policy.live
      ? live && store.results.get(live.trial).transcript
      : await transcriptAt(history.baseline?.passing);
    store.addReferences(id, { baseline_transcript });
  }

  const changed = rows.filter((row) => answersOf(store, row)?.some((answer) => answer.changed));
  for (const { id, history } of changed.slice(0, MAX_REFERENCES))
    store.addReferences(id, { previous_transcript: await transcriptAt(history.previous) });
}
