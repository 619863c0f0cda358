// How a run's conversations relate to those of earlier and later runs.
import { judged } from "../../core/gate/statistics.ts";
import { allAssertions } from "../../core/play/plan.ts";
import { compareAnswers } from "../../core/run/measures.ts";
import type { ScenarioResult } from "../../core/types/run.ts";
import type { Host } from "../host.ts";
import type { RunObservations } from "../project/object.ts";
import type { GateState } from "./gate.ts";
import { copyLastPassing, passesOf, transcriptAt } from "./last-passing.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** The most transcripts of the previous run. A report has room for fewer, and each is a call to another object. */
const MAX_PREVIOUS = 25;

/** What a run saw, for later runs to compare with. A regrade saw nothing new. */
export function observationsOf(store: RunStore, rows: ScenarioRow[], record: RunRecord): RunObservations {
  const { identity, request } = record;
  if (request.regrade_of) return { fingerprints: [], answers: [], passes: [], toolsCalled: [] };
  const judgedRows = rows.filter((row) => judged(row.candidate) > 0);
  return {
    fingerprints: judgedRows.map(({ info }) => info.fingerprint),
    answers: judgedRows.flatMap(({ id, info }): RunObservations["answers"] => {
      const first = info.scripted ? store.results.firstAnswers(id) : undefined;
      return first ? [[info.fingerprint, { runId: identity.run_id, ...first }]] : [];
    }),
    passes: passesOf(store, judgedRows, record),
    toolsCalled: store.results.toolsCalled,
  };
}

/** Which of a scripted scenario's answers have changed since the previous run. */
export function answersOf(store: RunStore, { id, history: { previous } }: ScenarioRow): ScenarioResult["answers"] {
  const first = previous && store.results.firstAnswers(id);
  return first && previous && compareAnswers(first.digests, previous.digests);
}

/** Copies the conversations that reports compare with into this run, so that they outlive the runs they come from. */
export async function copyReferenceTranscripts(store: RunStore, gate: GateState, host: Host): Promise<void> {
  await copyLastPassing(store, gate, host);
  const changed = gate.rows.filter((row) => answersOf(store, row)?.some((answer) => answer.changed));
  // Changed answers are all that a scenario without assertions can report, so those come first.
  const { watched = [], others = [] } = Object.groupBy(changed, ({ id }) => {
    const scenario = store.scenario(id);
    return allAssertions(scenario).length + scenario.criteria.length > 0 ? "others" : "watched";
  });
  for (const { id, history } of [...watched, ...others].slice(0, MAX_PREVIOUS))
    store.addReferences(id, { previous_transcript: await transcriptAt(history.previous, host) });
}
