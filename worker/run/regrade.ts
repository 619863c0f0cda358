import { codeCheckIn } from "../../core/grade/assertions/code-check.ts";
import { allAssertions, type Scenario } from "../../core/play/plan.ts";
// A regrade is a run whose trials play nothing: each grades one conversation of an earlier run, the source.
import type { ScenarioInfo } from "../../core/run/verdict.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { Replay } from "../runner/protocol.ts";
import type { QueuedTrial } from "../scheduler/index.ts";
import { DOCUMENT_KEYS, fromStored, type Side, toStored } from "../storage/stored-names.ts";
import type { Upload } from "./compile.ts";
import type { RunRecord, RunStore } from "./store.ts";

const CODE_CHECKS_NOTE =
  "A check function is run again only if it was edited. One that then reads a service or the agent's memory finds it as it is now, and not as the conversation left it.";

/** What a regrade needs to know of its source. The transcripts stay in the source. */
export interface RegradeSource {
  record: RunRecord;
  scenarios: SourceScenario[];
}

interface SourceScenario {
  info: ScenarioInfo;
  trials: Record<Side, number[]>;
}

/** The ids of the source's trials that a regrade grades for one scenario, or why there are none. */
type StoredTrials = SourceScenario["trials"] | { problem: string };

/** Describes a run that is over as the source of a regrade. */
export function regradeSourceOf(store: RunStore, record: RunRecord): RegradeSource {
  if (!record.summary) throw new HttpError(409, "The run is not over, so it cannot be regraded yet.");
  const scenarios = [...store.scenarios()].map(({ id, info }) => ({
    info,
    trials: {
      candidate: store.results.trialIds(id, "candidate", record.topUp),
      baseline: store.results.trialIds(id, "baseline", record.topUp),
    },
  }));
  return { record, scenarios };
}

/** Asks a run for its `RegradeSource`. If that run is a regrade itself, its own source is used. */
export async function findRegradeSource(runId: string, project: string, host: Host): Promise<RegradeSource> {
  if ((await host.run(runId).owner()).project !== project) throw new HttpError(404, "There is no such run.");
  const found = await host.run(runId).regradeSource();
  const original = found.record.request.regrade_of;
  return original === undefined ? found : host.run(original).regradeSource();
}

/** Gives an upload the source's agent, branch and commit. The conversations are theirs, whatever is checked out. */
export function asRegrade(upload: Upload, { record: { identity, request } }: RegradeSource): Upload {
  const { suite, agent_id, version, branch, base, commit, baseline, dirty, fail_on_any } = request;
  return {
    ...upload,
    ...{ suite, agent_id, version, branch, base, commit, baseline, dirty },
    regrade_of: identity.run_id,
    seed: identity.seed,
    fail_on_any: fail_on_any || upload.fail_on_any,
    fail_fast: false,
  };
}

export function regradeNotes({ record: { identity, topUp } }: RegradeSource, scenarios: Scenario[]): string[] {
  const topUps = (topUp?.trialsAfter ?? 0) - (topUp?.trialsBefore ?? 0);
  return [
    `The transcripts of the run ${identity.run_id} were graded again, and nothing was played.`,
    ...(topUps > 0 ? [`Its ${topUps} top-ups are left out, because their transcripts are not all kept.`] : []),
    ...(scenarios.flatMap(allAssertions).some(codeCheckIn) ? [CODE_CHECKS_NOTE] : []),
  ];
}

/** Queues one trial for each of the source's conversations, in place of the trials that the scenarios ask for. */
export function enqueueRegrade(store: RunStore, { scenarios }: RegradeSource): void {
  const byName = new Map(scenarios.map((scenario) => [scenario.info.name, scenario]));
  store.queue.dropWaiting();
  for (const { id, info } of [...store.scenarios()]) {
    if (info.skip !== undefined) continue;
    const source = byName.get(info.name);
    // It has no transcript, which is no error until its checks are edited.
    const wasReplayed = source?.info.replay === "unchanged" && source.trials.candidate.length === 0;
    if (wasReplayed && source.info.fingerprint === info.fingerprint) {
      store.setInfo(id, { ...info, skip: "it was unchanged, and so was not played" });
      continue;
    }
    const stored = storedTrialsOf(info, source);
    store.db.put(DOCUMENT_KEYS.storedTrials(id), toStored("StoredTrials", stored));

    const isUnchanged =
      source?.info.fingerprint === info.fingerprint &&
      source.info.minPassRate === info.minPassRate &&
      source.info.minDatasetPassRate === info.minDatasetPassRate;
    const confirmedFailure = isUnchanged && source.info.confirmedFailure;
    store.setInfo(id, { ...info, trials: source?.info.trials ?? 1, confirmedFailure });

    // A problem is reported as the error of one trial.
    if ("problem" in stored) store.queue.add({ scenario: id, side: "candidate", trials: 1 });
    else
      for (const side of ["candidate", "baseline"] as const)
        store.queue.add({ scenario: id, side, trials: stored[side].length });
  }
}

function storedTrialsOf(info: ScenarioInfo, source: SourceScenario | undefined): StoredTrials {
  if (!source?.trials.candidate.length)
    return { problem: "The run has no transcript of this scenario. Play it instead." };
  return source.info.scriptDigest === info.scriptDigest
    ? source.trials
    : { problem: "The script, its history or its agent no longer matches the transcript. Play the scenario again." };
}

/** Where the conversation for one trial of a regrade is stored. */
export function replayOf(store: RunStore, sourceId: string, { scenario, side, ordinal }: QueuedTrial): Replay {
  const stored = fromStored<StoredTrials>("StoredTrials", store.db.get(DOCUMENT_KEYS.storedTrials(scenario)) as object);
  return "problem" in stored ? stored : { runId: sourceId, trial: stored[side as Side][ordinal] as number };
}
