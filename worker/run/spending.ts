import { addUsage, type Spending, totalSpending, type Usage } from "../../core/types/usage.ts";
import type { Database } from "../storage/database.ts";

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
