import { shortfallOf } from "../../core/gate/floor.ts";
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

/** What a run must be to count, in SQL, and what to say of one that is not. */
const DEMANDS: [condition: string, otherwise: string][] = [
  ["summary ->> 'regrade_of' IS NULL", "is a regrade, which never called the agent"],
  ["NOT summary ->> 'filtered'", "played only a part of the suite"],
  ["over", "has not finished"],
  // A run that stopped at a failure has its answer, and must not be passed over for an older one.
  ["coalesce(summary ->> '$.stopped.reason', 'fail_fast') = 'fail_fast'", "was stopped before its end"],
  ["summary ->> 'suite_digest' = wanted_suite", "played other scenarios or floors than today's"],
  [
    "summary ->> 'agent_digest' = wanted_agent",
    "tested another agent: its settings, variables, files or revision differ",
  ],
];

const RUNS_OF_SUITE = "FROM runs, (SELECT ? AS wanted_agent, ? AS wanted_suite) WHERE config = ? AND suite = ?";
const LATEST = "ORDER BY position DESC LIMIT 1";

/** Which agents are cleared for a deploy. */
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
    const counts = DEMANDS.map(([condition]) => condition).join(" AND ");
    const run = this.#db.first<Pick<RunSummary, "run_id">>(
      `SELECT id AS run_id ${RUNS_OF_SUITE} AND ${counts} ${LATEST}`,
      ...bindings,
    );
    if (!run) return { verified: false, earlier: false, run_id: null, agent_digest, reasons: this.#whyNone(bindings) };

    const standings = await this.#host.run(run.run_id).standings();
    const reasons = standings.flatMap((standing) => shortfallOf(standing, own(trials, standing.name) ?? 1) ?? []);
    if (standings.length === 0) reasons.push("Every scenario is skipped.");
    const verified = reasons.length === 0;
    if (verified && remember)
      this.#db.run("REPLACE INTO verified VALUES (?, ?, ?, ?)", config, suite, agent_digest, run.run_id);
    return { verified, earlier: false, run_id: run.run_id, agent_digest, reasons };
  }

  #whyNone(bindings: string[]): string[] {
    const columns = DEMANDS.map(([condition], index) => `${condition} AS "${index}"`).join(", ");
    const latest = this.#db.first<Record<string, number | string>>(
      `SELECT id, ${columns} ${RUNS_OF_SUITE} ${LATEST}`,
      ...bindings,
    );
    if (!latest) return ["The suite has no stored run."];
    // A part of a suite has other digests as a matter of course, so only the first fault is news.
    const [, fault] = DEMANDS.find((_, index) => !latest[index]) ?? [];
    return [
      "No complete run has played today's whole suite against this agent.",
      `The latest, ${latest.id}, ${fault}.`,
    ];
  }
}
