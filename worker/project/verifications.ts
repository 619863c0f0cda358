import { deployBlockerOf } from "../../core/gate/deploy.ts";
import type { RunSummary } from "../../core/types/run.ts";
import type { Verification, VerifyRequest } from "../../core/types/verification.ts";
import { own } from "../../core/util/json.ts";
import type { Host } from "../host.ts";
import type { Database } from "../storage/database.ts";

/** Never pruned: a rollback may come at any time. */
export const VERIFICATION_TABLES = [
  `CREATE TABLE verified (config TEXT NOT NULL, suite TEXT NOT NULL, agent_digest TEXT NOT NULL, run_id TEXT NOT NULL,
                          PRIMARY KEY (config, suite, agent_digest)) WITHOUT ROWID`,
];

/** What a run must be to clear a deploy, in SQL, and what to say of one that is not. */
const REQUIREMENTS: [condition: string, otherwise: string][] = [
  ["summary ->> 'regrade_of' IS NULL", "is a regrade, which never called the agent"],
  ["summary ->> 'reused' IS NULL", "reused the base branch's records in place of calling a model"],
  ["NOT summary ->> 'filtered'", "played only a part of the suite"],
  ["over", "has not finished"],
  // A run that fail-fast stopped has a verdict, and must not be skipped in favour of an older one.
  ["coalesce(summary ->> '$.stopped.reason', 'fail_fast') = 'fail_fast'", "was stopped before its end"],
  ["summary ->> 'suite_digest' = wanted_suite", "played different scenarios, or with a different min_pass_rate"],
  [
    "summary ->> 'agent_digest' = wanted_agent",
    "tested another agent: its settings, variables, files or revision differ",
  ],
];

const RUNS_OF_SUITE = "FROM runs, (SELECT ? AS wanted_agent, ? AS wanted_suite) WHERE config = ? AND suite = ?";
const LATEST = "ORDER BY position DESC LIMIT 1";

/** Decides whether a run clears an agent for a deploy, and remembers the agents that were cleared. */
export class Verifications {
  readonly #db: Database;
  readonly #host: Host;

  constructor(db: Database, host: Host) {
    this.#db = db;
    this.#host = host;
  }

  async verify(request: VerifyRequest, remember: boolean): Promise<Verification> {
    const { config, suite, agent_digest, suite_digest, trials } = request;
    const before = this.#db.first<{ run_id: string }>(
      "SELECT run_id FROM verified WHERE config = ? AND suite = ? AND agent_digest = ?",
      ...[config, suite, agent_digest],
    );
    if (before) return { verified: true, earlier: true, run_id: before.run_id, agent_digest, reasons: [] };

    const bindings = [agent_digest, suite_digest, config, suite];
    const qualifies = REQUIREMENTS.map(([condition]) => condition).join(" AND ");
    const run = this.#db.first<Pick<RunSummary, "run_id">>(
      `SELECT id AS run_id ${RUNS_OF_SUITE} AND ${qualifies} ${LATEST}`,
      ...bindings,
    );
    if (!run) return { verified: false, earlier: false, run_id: null, agent_digest, reasons: this.#whyNone(bindings) };

    const statuses = await this.#host.run(run.run_id).deployStatuses();
    const reasons = [
      ...new Set(statuses.flatMap((status) => deployBlockerOf(status, own(trials, status.name) ?? 1) ?? [])),
    ];
    if (statuses.length === 0) reasons.push("Every scenario is skipped.");
    const verified = reasons.length === 0;
    if (verified && remember)
      this.#db.run("REPLACE INTO verified VALUES (?, ?, ?, ?)", config, suite, agent_digest, run.run_id);
    return { verified, earlier: false, run_id: run.run_id, agent_digest, reasons };
  }

  #whyNone(bindings: string[]): string[] {
    const columns = REQUIREMENTS.map(([condition], index) => `${condition} AS "${index}"`).join(", ");
    const latest = this.#db.first<Record<string, number | string>>(
      `SELECT id, ${columns} ${RUNS_OF_SUITE} ${LATEST}`,
      ...bindings,
    );
    if (!latest) return ["The suite has no stored run."];
    // Only the first unmet requirement is reported, since others follow from it: a partial run has another digest.
    const [, unmet] = REQUIREMENTS.find((_, index) => !latest[index]) ?? [];
    return [
      "No finished run has played the whole of the current suite against this agent.",
      `The latest, ${latest.id}, ${unmet}.`,
    ];
  }
}
