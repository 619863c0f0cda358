import type { ScenarioHead } from "../../core/run/verdict.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { Replay } from "../runner/protocol.ts";
import type { Upload } from "./intake.ts";
import type { RunRecord, RunStore } from "./run-store.ts";
import type { Lease, Side } from "./trial-queue.ts";

/** What a regrade needs to know of the run that played its conversations. The transcripts stay where they are. */
export interface Recordings {
  record: RunRecord;
  scenarios: { head: ScenarioHead; trials: Record<Side, number[]> }[];
}

type Takes = Record<Side, number[]> | { problem: string };

export function recordingsOf(store: RunStore, record: RunRecord): Recordings {
  if (!record.summary) throw new HttpError(409, "The run is not over, so it cannot be regraded yet.");
  const trialsOf = (id: number, side: Side) =>
    store.db
      .all<{ trial: number }>("SELECT trial FROM results WHERE scenario = ? AND side = ? ORDER BY trial", id, side)
      .map(({ trial }) => trial);
  const scenarios = [...store.scenarios()].map(({ id, head }) => ({
    head,
    trials: { here: trialsOf(id, "here"), baseline: trialsOf(id, "baseline") },
  }));
  return { record, scenarios };
}

/** To regrade a regrade is to go back to the run that held the conversations. */
export async function findRecordings(runId: string, project: string, host: Host): Promise<Recordings> {
  if ((await host.run(runId).ownership()).project !== project) throw new HttpError(404, "There is no such run.");
  const found = await host.run(runId).recordings();
  const original = found.record.request.regrade_of;
  return original === undefined ? found : host.run(original).recordings();
}

/** The conversations are those of the first run's agent, branch and commit, whatever is checked out today. */
export function asRegrade(upload: Upload, { record: { identity, request } }: Recordings): Upload {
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

/** Puts one trial for each stored conversation in place of those that the scenarios ask for. */
export function queueRegrade(store: RunStore, { scenarios }: Recordings): void {
  const byName = new Map(scenarios.map((scenario) => [scenario.head.name, scenario]));
  store.queue.dropWaiting();
  for (const { id, head } of [...store.scenarios()]) {
    if (head.skip !== undefined) continue;
    const then = byName.get(head.name);
    const takes = takesOf(head, then);
    const counts =
      "problem" in takes ? { here: 1, baseline: 0 } : { here: takes.here.length, baseline: takes.baseline.length };
    const isUnchanged = then?.head.fingerprint === head.fingerprint && then.head.minPassRate === head.minPassRate;
    store.db.put(`takes:${id}`, takes);
    store.setHead(id, { ...head, trials: then?.head.trials ?? 1, convicted: isUnchanged && then.head.convicted });
    for (const side of ["here", "baseline"] as const)
      store.queue.add({ scenario: id, side, firstOrdinal: 0, urgent: false }, counts[side]);
  }
}

function takesOf(head: ScenarioHead, then: Recordings["scenarios"][number] | undefined): Takes {
  if (!then?.trials.here.length) return { problem: "The run has no transcript of this scenario. Play it instead." };
  return then.head.scriptDigest === head.scriptDigest
    ? then.trials
    : { problem: "The script, its history or its agent no longer matches the transcript. Play the scenario again." };
}

export function replayOf(store: RunStore, runId: string, { scenario, side, ordinal }: Lease): Replay {
  const takes = store.db.get(`takes:${scenario}`) as Takes;
  return "problem" in takes ? takes : { runId, trial: takes[side][ordinal] as number };
}
