import { setTimeout as sleep } from "node:timers/promises";
import { isOver, type RunList, type RunSummary } from "../core/types/run.ts";
import { invoke, type Remote, remote } from "../worker/host.ts";
import { HttpError } from "../worker/http-error.ts";
import type { ProjectObject } from "../worker/project/object.ts";
import type { RunObject } from "../worker/run/object.ts";
import { RunLocks } from "./run-locks.ts";

const POLL_MS = 100;
const MAX_HANDOVER_MS = 30_000;
const PLAYING_METHODS = new Set(["start", "retry", "resume"]);
const OWNER_ONLY_METHODS = new Set([...PLAYING_METHODS, "delete", "discard"]);

/** Lets only one process change a run. Cloudflare has one instance of each Run, but here every process has its own. */
export class RunOwnership {
  readonly #locks: RunLocks;
  readonly #runOf: (id: string) => Remote<RunObject>;
  readonly #beforePlaying: (id: string) => void;
  readonly #timer: NodeJS.Timeout;

  constructor(
    directory: string,
    runOf: (id: string) => Remote<RunObject>,
    beforePlaying: (id: string) => void,
    report: (error: unknown) => void,
  ) {
    this.#beforePlaying = beforePlaying;
    this.#locks = new RunLocks(directory);
    this.#runOf = runOf;
    this.#timer = setInterval(() => this.#applyCancellations().catch(report), POLL_MS).unref();
  }

  /** A run whose changing methods first claim its lock. */
  run(id: string): Remote<RunObject> {
    const run = this.#runOf(id);
    return remote<RunObject>(async (method, args) => {
      if (method === "summary") return this.#markInterrupted(await run.summary());
      if (method === "cancel") return this.#cancel(id);
      if (OWNER_ONLY_METHODS.has(method) && !this.#locks.claim(id))
        throw new HttpError(
          409,
          "The run is not over: another process is playing it. Cancel it first, or wait for it.",
        );
      if (PLAYING_METHODS.has(method)) this.#beforePlaying(id);
      if (method === "delete") await this.#end(run);
      return invoke(run, method, args);
    });
  }

  /** A project whose lists mark the runs that were interrupted. */
  project(project: Remote<ProjectObject>): Remote<ProjectObject> {
    return remote<ProjectObject>(async (method, args) => {
      const answer = await invoke(project, method, args);
      if (method !== "listRuns" && method !== "branchRuns") return answer;
      const list = answer as RunList;
      return { ...list, runs: list.runs.map((run) => this.#markInterrupted(run)) };
    });
  }

  close(isStored: (runId: string) => boolean): void {
    clearInterval(this.#timer);
    for (const id of this.#locks.owned) this.#locks.release(id, !isStored(id));
  }

  #markInterrupted(run: RunSummary): RunSummary {
    return isOver(run.status) || this.#locks.isHeld(run.run_id) ? run : { ...run, interrupted: true };
  }

  async #applyCancellations(): Promise<void> {
    for (const id of this.#locks.owned) if (this.#locks.takeCancellation(id)) await this.#runOf(id).cancel();
  }

  /** Cancels a run. An owner that is alive is asked to, since only it can tear its conversations down. */
  async #cancel(id: string): Promise<RunSummary> {
    const run = this.#runOf(id);
    if (this.#locks.owned.includes(id)) return run.cancel();
    const before = await run.summary();
    if (isOver(before.status)) return before;
    const deadline = Date.now() + MAX_HANDOVER_MS;
    while (!this.#locks.claim(id)) {
      if (Date.now() > deadline)
        throw new HttpError(409, "The process that plays the run does not answer. End it, and cancel again.");
      this.#locks.askToCancel(id);
      await sleep(POLL_MS);
      if (await run.waitForEnd(0)) return before;
    }
    await run.cancel();
    return before;
  }

  /** Ends a run whose process is dead, so that it can be deleted. */
  async #end(run: Remote<RunObject>): Promise<void> {
    if (await run.isPlayable()) return;
    await run.cancel();
    await run.waitForEnd(MAX_HANDOVER_MS);
  }
}
