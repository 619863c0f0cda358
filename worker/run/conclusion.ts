import { rule } from "../../core/gate/gate.ts";
import { judged } from "../../core/gate/statistics.ts";
import { startsAgain } from "../../core/gate/window.ts";
import { compareAnswers } from "../../core/run/measures.ts";
import type { ScenarioResult } from "../../core/types/run.ts";
import type { Host } from "../host.ts";
import type { Lesson, TrialAddress } from "../project/baselines.ts";
import { evidenceOf } from "./run-gate.ts";
import type { RunRecord, RunStore, ScenarioRow } from "./run-store.ts";

/** Of each kind. A report has room for fewer, and each is a call to another object. */
const MOST_REFERENCES = 25;

export type References = Pick<ScenarioResult, "baseline_transcript" | "previous_transcript">;

/** What the project is to remember of this run. A run that was cut short is no fair sample of its branch. */
export function lessonsOf(store: RunStore, { identity, request, market, stopped }: RunRecord): Lesson[] {
  if (request.regrade_of) return [];
  const writes = market.writesBaseline && (stopped === null || stopped.reason === "fail_fast");
  const runId = identity.run_id;
  return [...store.scenarios()]
    .filter((row) => judged(row.here) > 0)
    .map((row) => {
      const lesson: Lesson = { fingerprint: row.head.fingerprint };
      const first = row.head.scripted ? store.firstAnswers(row.id) : undefined;
      if (first) lesson.answers = { runId, ...first };
      if (!writes) return lesson;
      const trials = store.judgedTrials(row.id, "here");
      const passing = trials.findLast(({ status }) => status === "passed");
      lesson.baseline = {
        window: trials.map(({ status }) => (status === "passed" ? "P" : "F")).join(""),
        startsAgain: startsAgain(evidenceOf(row, market), market),
        commit: identity.commit,
        measures: store.measures(row.id, "here"),
        passing: passing && { runId, trial: passing.trial },
      };
      return lesson;
    });
}

export function answersOf(store: RunStore, { id, memory }: ScenarioRow): ScenarioResult["answers"] {
  const first = memory.previous && store.firstAnswers(id);
  return first && memory.previous && compareAnswers(first.digests, memory.previous.digests);
}

/** Copies in the conversations that reports compare with, so that they outlive the runs that they come from. */
export async function gatherReferences(store: RunStore, { market }: RunRecord, host: Host): Promise<void> {
  const rows = [...store.scenarios()];
  const fetchFrom = (address: TrialAddress | undefined) =>
    address &&
    host
      .run(address.runId)
      .transcript(address.trial)
      .catch(() => undefined);
  const keep = (id: number, more: References) => store.db.put(`references:${id}`, { ...store.references(id), ...more });

  for (const { id, memory } of rows
    .filter((row) => rule(evidenceOf(row, market), market).change === "regressed")
    .slice(0, MOST_REFERENCES)) {
    const live = store.judgedTrials(id, "baseline").find(({ status }) => status === "passed");
    keep(id, {
      baseline_transcript: market.live
        ? live && store.result(live.trial).transcript
        : await fetchFrom(memory.baseline?.passing),
    });
  }
  for (const { id, memory } of rows
    .filter((row) => answersOf(store, row)?.some((answer) => answer.changed))
    .slice(0, MOST_REFERENCES)) {
    keep(id, { previous_transcript: await fetchFrom(memory.previous) });
  }
}
