import { addUsage, type Spending, totalSpending, type Usage } from "../../core/types/usage.ts";
import type { Database } from "../storage/database.ts";
import type { RunStore } from "./store.ts";

/** Adds up what a run has spent, from its stored results. It reads each row once, and all again after a restart. */
export class SpendingMeter {
  readonly #db: Database;
  #usage: Usage = {};
  #position = 0;

  constructor(db: Database) {
    this.#db = db;
  }

  get usage(): Usage {
    const rows = this.#db.all<{ position: number; usage: string }>(
      "SELECT position, usage FROM results WHERE position > ? ORDER BY position",
      this.#position,
    );
    for (const { position, usage } of rows) {
      this.#usage = addUsage(this.#usage, JSON.parse(usage));
      this.#position = position;
    }
    return this.#usage;
  }

  /** How many trials have finished. */
  get trials(): number {
    return this.#db.first<{ trials: number }>("SELECT coalesce(max(position), 0) AS trials FROM results")?.trials ?? 0;
  }

  get total(): Spending {
    return totalSpending(this.usage);
  }
}

/** Says so if a limit on cost or tokens could not see all that the run spent. */
export function noteUnseenSpending(store: RunStore): void {
  const { max_cost, max_tokens, regrade_of } = store.requireRecord().request;
  if (regrade_of || (max_cost ?? max_tokens) === undefined) return;
  const [measure, word] = max_cost === undefined ? (["tokens", "tokens"] as const) : (["cost_usd", "cost"] as const);
  const trials = store.results.trialsWithout(measure);
  if (trials === 0) return;
  const note =
    `The limit on ${word} cannot see what the agent itself spent in ${trials} of ${store.spending.trials} trials, ` +
    `because the agent did not report its ${word}. The real total is higher.`;
  store.addNoteOnce("unseen_spending", note);
}
