import type { Host } from "../host.ts";
import { type RunnerLoad, shareOut } from "../scheduler/schedule.ts";
import type { RunStore } from "./run-store.ts";
import type { Lease } from "./trial-queue.ts";

/** How many of the Run's checks in a row a Runner may leave unanswered. */
const MOST_SILENCES = 3;
/** Calls to other objects may count against Cloudflare's six waiting connections. */
const WAKES_AT_ONCE = 4;

/** Leases a run's queued trials to Runners, and takes them back from one that is lost. */
export class RunnerPool {
  readonly #store: RunStore;
  readonly #host: Host;
  readonly #toWake = new Set<number>();
  #waking = 0;

  constructor(store: RunStore, host: Host) {
    this.#store = store;
    this.#host = host;
  }

  /** Keeps `parallelism` trials in play. `inTouch` learns of its own in the reply that it waits for. */
  fill(parallelism: number, inTouch?: number): RunnerLoad[] {
    const loads = this.#store.queue.loads();
    const count = this.#store.queue.waitingUpTo(parallelism - loads.reduce((sum, load) => sum + load.trials, 0));
    if (count === 0) return loads;
    const lost = this.#store.db.all<{ id: number }>("SELECT id FROM runners WHERE silences > ?", MOST_SILENCES);
    const options = {
      perRunner: this.#host.settings.trialsPerRunner,
      lost: new Set(lost.map(({ id }) => id)),
      preferred: inTouch,
    };
    for (const share of shareOut(count, loads, options)) {
      this.#store.queue.lease(share);
      if (share.runner !== inTouch) this.tell(share.runner);
      const load = loads.find(({ runner }) => runner === share.runner);
      if (load) load.trials += share.trials;
      else loads.push(share);
    }
    return loads.sort((a, b) => a.runner - b.runner);
  }

  heardFrom(runner: number): void {
    this.#store.db.run("DELETE FROM runners WHERE id = ?", runner);
  }

  tell(runner: number): void {
    this.#toWake.add(runner);
  }

  tellAll(): void {
    for (const { runner } of this.#store.queue.loads()) this.#toWake.add(runner);
  }

  /** Asks every busy Runner for a sign of life. Returns the trials of each that gave none for too long, queued again. */
  check(): Lease[][] {
    const { db } = this.#store;
    for (const { runner } of this.#store.queue.loads()) {
      db.run("INSERT INTO runners VALUES (?, 1) ON CONFLICT DO UPDATE SET silences = silences + 1", runner);
    }
    const lost = db.all<{ id: number }>("SELECT id FROM runners WHERE silences > ?", MOST_SILENCES);
    const orphans = lost.map(({ id }) => this.#store.queue.leasesOf(id));
    db.run("UPDATE queue SET runner = NULL WHERE runner IN (SELECT id FROM runners WHERE silences > ?)", MOST_SILENCES);
    this.tellAll();
    return orphans;
  }

  /** Sends the wake-ups that are due. One that fails is made up for by the next check. */
  wake(runId: string): void {
    for (const runner of this.#toWake) {
      if (this.#waking >= WAKES_AT_ONCE) return;
      this.#toWake.delete(runner);
      this.#waking++;
      this.#host
        .runner(runId, runner)
        .wake(runId, runner)
        .catch((error) => this.#host.report(error))
        .finally(() => {
          this.#waking--;
          this.wake(runId);
        });
    }
  }
}
