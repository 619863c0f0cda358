// The JSON documents that a run stores beside its record. The record is read all the time, so it is kept small.
import type { Decision } from "../../core/gate/gate.ts";
import type { UnconfirmedTool } from "../../core/grade/misspelt-tools.ts";
import type { SuiteOutline } from "../../core/run/test-changes.ts";
import type { RunSummary } from "../../core/types/run.ts";
import type { BaselineUpdate } from "../project/baselines.ts";
import type { Database } from "../storage/database.ts";

/** By the key that each is stored under. A run from an earlier format has none of them. */
interface Documents {
  /** The gate's decisions as the run ended, by scenario. */
  decisions: Decision[];
  /** What the run writes to its branch's baselines, as decided at its verdict. */
  baseline_updates: [scenario: number, BaselineUpdate][];
  /** What the run's files gave to report, apart from the results. */
  file_findings: Pick<RunSummary, "warnings" | "test_changes">;
  /** For a run that writes a baseline: the outline of its tests, and the key that its project is to keep it under. */
  outline: { key: string; outline: SuiteOutline };
  /** The tool names that may be typos, and the tools that earlier runs saw. */
  unconfirmed_tools: { byScenario: [scenario: number, UnconfirmedTool[]][]; seenBefore: string[] };
}

export class RunDocuments {
  readonly #db: Database;

  constructor(db: Database) {
    this.#db = db;
  }

  get<Key extends keyof Documents>(key: Key): Documents[Key] | undefined {
    return this.#db.get(key);
  }

  put<Key extends keyof Documents>(key: Key, value: Documents[Key]): void {
    this.#db.putCompressed(key, value);
  }
}
