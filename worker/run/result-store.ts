import type { FailedTrial } from "../../core/gate/window.ts";
import { answerDigests, type Measured, type Measures, measuredOf, measuresOf } from "../../core/run/measures.ts";
import type { Progress } from "../../core/types/run.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import { isServiceFault, partId, type TrialResult } from "../../core/types/trial.ts";
import { MAX_SEEN_TOOLS } from "../project/seen-tools.ts";
import type { QueuedTrial } from "../scheduler/index.ts";
import type { Database } from "../storage/database.ts";
import type { SharedValues } from "../storage/shared-values.ts";
import { type Side, STORED_SIDES } from "../storage/stored-names.ts";
import type { RecordingStore } from "./recording-store.ts";

export const RESULT_TABLES = [
  `CREATE TABLE results (
       position INTEGER PRIMARY KEY, trial INTEGER NOT NULL, scenario INTEGER NOT NULL, side TEXT NOT NULL,
       status TEXT NOT NULL, seconds REAL NOT NULL, size INTEGER NOT NULL, usage TEXT NOT NULL,
       tokens INTEGER, cost_usd REAL, latency_ms REAL, answers TEXT NOT NULL, service_fault INTEGER NOT NULL)`,
  "CREATE UNIQUE INDEX results_by_scenario ON results (scenario, trial)",
];
export const FAILURE_AND_TOOL_COLUMNS = [
  "ALTER TABLE results ADD COLUMN failure TEXT",
  "ALTER TABLE results ADD COLUMN tools TEXT",
];

const MAX_TOOL_NAME_LENGTH = 200;
const JUDGED = "scenario = ? AND side = ? AND status != 'errored'";

/** Which checks kept a failed trial from passing, as it is stored. Null for any other trial. */
export function failureOf({ status, checks }: TrialResult): string | null {
  if (status !== "failed") return null;
  const failure: FailedTrial = { failed: [], ungraded: [] };
  for (const { id = "", status, failed_parts: parts = [] } of checks) {
    if (status === "failed")
      failure.failed.push(...(parts.length > 0 ? parts.map(({ part }) => partId(id, part)) : [id]));
    else if (status !== "passed") failure.ungraded.push(id);
  }
  return JSON.stringify(failure);
}

/** Stores the results of a run's trials: a row of figures for each, and the whole result as a document. */
export class ResultStore {
  readonly #db: Database;
  readonly #audio: RecordingStore;
  readonly #shared: SharedValues;

  constructor(db: Database, audio: RecordingStore, shared: SharedValues) {
    this.#db = db;
    this.#audio = audio;
    this.#shared = shared;
  }

  /** Stores a trial's result. Without `keepsTranscript`, it stores only what the counts and totals need. */
  add(
    { id, scenario, side }: Pick<QueuedTrial, "id" | "scenario" | "side">,
    result: TrialResult,
    keepsTranscript = true,
  ): void {
    const size = keepsTranscript ? this.#shared.put(`result:${id}`, this.#audio.finish(id, result)) : 0;
    const { tokens, cost_usd, latency_ms } = measuresOf(result);
    const tools = new Set(entriesOf(result.transcript, "tool").map(({ name }) => name.slice(0, MAX_TOOL_NAME_LENGTH)));
    this.#db.run(
      "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
      ...[id, scenario, STORED_SIDES[side], result.status, result.duration_seconds, size, JSON.stringify(result.usage)],
      ...[tokens, cost_usd, latency_ms, JSON.stringify(answerDigests(result)), Number(isServiceFault(result.ended_by))],
      ...[failureOf(result), JSON.stringify([...tools].slice(0, MAX_SEEN_TOOLS))],
    );
  }

  /** Turns the candidate's passes of a scenario into errors. `asError` rewrites each one that has a transcript. */
  rejectPasses(scenario: number, asError: (result: TrialResult) => TrialResult): void {
    for (const { trial } of this.withTranscripts(scenario).filter(({ status }) => status === "passed")) {
      const size = this.#shared.put(`result:${trial}`, asError(this.get(trial)));
      this.#db.run("UPDATE results SET size = ? WHERE scenario = ? AND trial = ?", size, scenario, trial);
    }
    const query = "UPDATE results SET status = 'errored' WHERE scenario = ? AND side = ? AND status = 'passed'";
    this.#db.run(query, scenario, STORED_SIDES.candidate);
  }

  /** Whether a scenario has a trial with this status and `failureOf`. */
  hasOutcome(scenario: number, status: TrialResult["status"], failure: string | null): boolean {
    const query = "SELECT 1 FROM results WHERE scenario = ? AND status = ? AND failure IS ?";
    return this.#db.first(query, scenario, status, failure) !== undefined;
  }

  get(trial: number): TrialResult {
    return this.#shared.get(`result:${trial}`) as TrialResult;
  }

  /** The candidate's trials of a scenario that have a transcript, with the length of each one's result. */
  withTranscripts(scenario: number, afterTrial = 0): { trial: number; size: number; status: TrialResult["status"] }[] {
    return this.#db.all(
      "SELECT trial, size, status FROM results WHERE scenario = ? AND trial > ? AND side = ? AND size > 0 ORDER BY trial",
      ...[scenario, afterTrial, STORED_SIDES.candidate],
    );
  }

  /** The last of the candidate's trials of a scenario that passed and has a transcript. */
  lastPassed(scenario: number): number | undefined {
    return this.withTranscripts(scenario).findLast(({ status }) => status === "passed")?.trial;
  }

  /** A scenario's trials without its top-ups, of which too few have a transcript to be a fair sample. */
  trialIds(scenario: number, side: Side, topUp?: { trialsBefore: number; trialsAfter?: number }): number[] {
    const { trialsBefore = 0, trialsAfter = 0 } = topUp ?? {};
    const query =
      "SELECT trial FROM results WHERE scenario = ? AND side = ? AND position NOT BETWEEN ? AND ? ORDER BY trial";
    const rows = this.#db.all<{ trial: number }>(query, scenario, STORED_SIDES[side], trialsBefore + 1, trialsAfter);
    return rows.map(({ trial }) => trial);
  }

  judgedTrials(scenario: number, side: Side): { trial: number; status: TrialResult["status"] }[] {
    return this.#db.all(
      `SELECT trial, status FROM results WHERE ${JUDGED} ORDER BY trial`,
      scenario,
      STORED_SIDES[side],
    );
  }

  /** The `answerDigests` of a scenario's first judged trial. */
  firstAnswers(scenario: number): { trial: number; digests: Record<number, string> } | undefined {
    const query = `SELECT trial, answers FROM results WHERE ${JUDGED} ORDER BY trial LIMIT 1`;
    const row = this.#db.first<{ trial: number; answers: string }>(query, scenario, STORED_SIDES.candidate);
    return row && { trial: row.trial, digests: JSON.parse(row.answers) };
  }

  /** The tokens, cost and latency of a scenario's judged trials. */
  measured(scenario: number, side: Side): Measured {
    const query = `SELECT tokens, cost_usd, latency_ms FROM results WHERE ${JUDGED} ORDER BY trial`;
    return measuredOf(this.#db.all<Record<keyof Measures, number | null>>(query, scenario, STORED_SIDES[side]));
  }

  /** The scenarios in which most judged trials ended because the agent's service broke or hung. */
  get scenariosDown(): Set<number> {
    const rows = this.#db.all<{ scenario: number }>(
      "SELECT scenario FROM results WHERE status != 'errored' GROUP BY scenario HAVING avg(service_fault) > 0.5",
    );
    return new Set(rows.map(({ scenario }) => scenario));
  }

  /** The names of the tools that the run's trials called. */
  get toolsCalled(): string[] {
    const query = `SELECT DISTINCT value AS name FROM results, json_each(tools) LIMIT ${MAX_SEEN_TOOLS}`;
    return this.#db.all<{ name: string }>(query).map(({ name }) => name);
  }

  /** How many judged trials have no figure for the agent's own tokens or cost. */
  trialsWithout(measure: "tokens" | "cost_usd"): number {
    const query = `SELECT count(*) AS trials FROM results WHERE ${measure} IS NULL AND status != 'errored' AND side != 'replay'`;
    return this.#db.first<{ trials: number }>(query)?.trials ?? 0;
  }

  /** Up to `limit` trials that finished after the first `position`, as progress events list them. */
  finishedAfter(position: number, limit: number): Progress["finished"] {
    const finished = this.#db.all<Omit<Progress["finished"][number], "dataset"> & { dataset: string | null }>(
      `SELECT name AS scenario, head ->> '$.row.dataset' AS dataset, side, status, seconds AS duration_seconds
       FROM results JOIN scenarios ON id = scenario WHERE position > ? ORDER BY position LIMIT ?`,
      ...[position, limit],
    );
    return finished.map(({ dataset, ...trial }) => (dataset === null ? trial : { ...trial, dataset }));
  }
}
