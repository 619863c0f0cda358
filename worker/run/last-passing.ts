// Finds the passing conversation that a failed one is compared with, and tells the project which ones this run has.
import type { LastPassing } from "../../core/types/run.ts";
import type { Entry } from "../../core/types/transcript.ts";
import type { Host } from "../host.ts";
import type { TrialAddress } from "../project/baselines.ts";
import type { LastPass } from "../project/last-passes.ts";
import type { GateState } from "./gate.ts";
import type { References, RunRecord, RunStore, ScenarioRow } from "./store.ts";

/** Each takes up to three calls to other objects, of the 1,000 that Cloudflare's Free plan allows one request. */
const MAX_FETCHED = 100;

type Found = LastPassing & { transcript: Entry[] };

/**
 * Copies a passing conversation for each scenario with a failed trial. A regression gets its baseline's. Any other gets
 * a trial that passed in this run, which needs no copy, or else the last one that the project knows.
 */
export async function copyLastPassing(store: RunStore, { rows, assessment }: GateState, host: Host): Promise<void> {
  const record = store.requireRecord();
  const urgency = ({ id }: ScenarioRow) =>
    Number(assessment.decisions[id]?.change === "regressed") + Number(assessment.decisions[id]?.blocking);
  let fetched = 0;
  for (const row of rows.filter(({ candidate }) => candidate.failed > 0).sort((a, b) => urgency(b) - urgency(a))) {
    const { id, history } = row;
    const isRegression = assessment.decisions[id]?.change === "regressed";
    // A run that was retried has its copies already.
    const known = store.references(id);
    if (known?.baseline_transcript || (known?.last_passing && !isRegression)) continue;

    const isStored = Boolean(history.lastPass ?? history.baseline?.passing);
    const live = fromLiveBaseline(store, id, record);
    const isTooMany = !live && isStored && fetched++ >= MAX_FETCHED;
    const found = live ?? (isTooMany ? undefined : await fromHistory(row, record, isRegression, host));
    const reason = isTooMany ? "too_many_failures" : isStored ? "deleted" : "never_passed";
    if (found) store.addReferences(id, referencesTo(found, isRegression));
    else if (!known?.last_passing) store.addReferences(id, { no_last_passing: reason });
  }
}

function referencesTo(found: Found, isRegression: boolean): References {
  const { transcript, ...origin } = found;
  return isRegression && found.source === "baseline"
    ? { last_passing: origin, baseline_transcript: transcript, no_last_passing: undefined }
    : { last_passing: found, no_last_passing: undefined };
}

function fromLiveBaseline(store: RunStore, scenario: number, { identity }: RunRecord): Found | undefined {
  const passed = store.results.judgedTrials(scenario, "baseline").find(({ status }) => status === "passed");
  if (!passed) return undefined;
  const { transcript } = store.results.get(passed.trial);
  return { source: "baseline", run_id: identity.run_id, branch: null, commit: null, transcript };
}

async function fromHistory(row: ScenarioRow, record: RunRecord, isRegression: boolean, host: Host) {
  const [baseline, last] = [baselinePassOf(row, record), row.history.lastPass];
  const prefersBaseline = isRegression && !record.policy.live;
  for (const pass of new Set(prefersBaseline ? [baseline, last] : [last, baseline])) {
    const transcript = pass && (await transcriptOf(pass, host));
    if (!transcript) continue;
    const source = prefersBaseline && pass === baseline ? "baseline" : "earlier_run";
    return { source, ...pass.run, branch: pass.branch, transcript } satisfies Found;
  }
  return undefined;
}

/** A baseline stores only the address of its passing trial. Mostly that is the last pass too, of which more is known. */
function baselinePassOf(
  { history: { baseline, lastPass } }: ScenarioRow,
  { identity }: RunRecord,
): LastPass | undefined {
  if (!baseline?.passing) return undefined;
  const { runId, trial } = baseline.passing;
  if (lastPass?.run.run_id === runId) return lastPass;
  const commit = baseline.writer?.runId === runId ? baseline.commit : null;
  return { branch: identity.base ?? identity.branch, base: null, run: { run_id: runId, commit }, trial };
}

async function transcriptOf({ run, trial, copy }: LastPass, host: Host): Promise<Entry[] | undefined> {
  const original = await transcriptAt({ runId: run.run_id, trial }, host);
  if (original || !copy) return original;
  const copied = await host
    .run(copy.runId)
    .references(copy.scenario)
    .catch(() => undefined);
  if (copied?.last_passing?.run_id !== run.run_id) return undefined;
  return copied.last_passing.transcript ?? copied.baseline_transcript;
}

/** Undefined if its run has been deleted or cannot be reached. This run's result must not depend on that. */
export async function transcriptAt(address: TrialAddress | undefined, host: Host): Promise<Entry[] | undefined> {
  return (
    address &&
    host
      .run(address.runId)
      .transcript(address.trial)
      .catch(() => undefined)
  );
}

/** For each scenario, this run's last pass or, if it had none, the earlier one of which this run now has a copy. */
export function passesOf(store: RunStore, rows: ScenarioRow[], record: RunRecord): [fingerprint: string, LastPass][] {
  const { run_id, branch, base, commit } = record.identity;
  const run = { run_id, commit, dirty: record.request.dirty, created_at: new Date(record.createdAt).toISOString() };
  return rows.flatMap((row): [string, LastPass][] => {
    const { id, info, history } = row;
    const trial = store.results.lastPassed(id);
    if (trial !== undefined) return [[info.fingerprint, { branch, base, run, trial }]];
    const copiedFrom = store.references(id)?.last_passing?.run_id;
    const copied = [history.lastPass, baselinePassOf(row, record)].find(
      (pass) => pass && pass.run.run_id === copiedFrom,
    );
    return copied ? [[info.fingerprint, { ...copied, copy: { runId: run_id, scenario: id } }]] : [];
  });
}
