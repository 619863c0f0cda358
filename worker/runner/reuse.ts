// A Runner's part in reuse: it gives a trial its recorder or its replay, and takes from it what the Run needs.
import type { Scenario } from "../../core/play/plan.ts";
import { ConversationRecorder } from "../../core/play/reuse/recorder.ts";
import { ConversationReplay } from "../../core/play/reuse/replay.ts";
import type { Trial } from "../../core/play/state.ts";
import { type ConversationRecord, packRecord, unpackRecord } from "../../core/reuse/record.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { mapStrings } from "../../core/util/json.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import type { StepScheduler } from "../scheduler/index.ts";
import type { FinishedTrial, ReuseJob } from "./protocol.ts";

/** What one trial does with records. */
export class JobReuse {
  readonly #job: ReuseJob;
  readonly #record: ConversationRecord | undefined;

  private constructor(job: ReuseJob, record?: ConversationRecord) {
    this.#job = job;
    this.#record = record;
  }

  static async load(job: ReuseJob, { host, scheduler }: { host: Host; scheduler: StepScheduler }): Promise<JobReuse> {
    if (job.use === "record") return new JobReuse(job);
    const packed = await scheduler.requests.send("object", () =>
      host.project(job.project).record(job.branch, job.fingerprint, job.settings),
    );
    return new JobReuse(job, packed === undefined ? undefined : unpackRecord(packed));
  }

  get isReplay(): boolean {
    return this.#job.use === "replay";
  }

  /** What a replay takes from the record in place of its own: the seed, and the clock wherever the scenario has it. */
  settingOf(scenario: Scenario): Partial<Pick<Trial, "scenario" | "seed">> {
    if (!this.isReplay || !this.#record) return {};
    const { now, seed } = this.#record;
    return { seed, scenario: mapStrings(scenario, (text) => text.replaceAll(scenario.now, now)) };
  }

  /** Prepares the trial's present conversation. One that goes on from saved state has lost its first exchanges. */
  begin(trial: Trial): void {
    const { use, ignore } = this.#job;
    const isWhole = trial.state.turns.length === 0;
    trial.rulings = use === "record" ? {} : this.#record?.rulings;
    if (use === "record") trial.reuse = isWhole ? new ConversationRecorder(trial, ignore) : undefined;
    else if (use === "replay" && this.#record) trial.reuse = new ConversationReplay(trial, this.#record, ignore);
    else if (use === "replay") {
      // The base branch has run since this run began.
      const error = { source: "engine", message: "Its record was removed while the run went on." } as const;
      Object.assign(trial.state, { error, endedBy: "error", phase: "grade" });
    }
  }

  /** The result, with the record that the trial made or with what its replay showed. */
  finish(trial: Trial, result: TrialResult, secrets: Secrets): FinishedTrial {
    const { reuse, state, tools } = trial;
    // An agent may pass on the URLs of its mocks, which hold the trial's token.
    const own = new Secrets([...(state.credentials ?? []), ...(tools ? [tools.toolsUrl, tools.mcpUrl] : [])]);
    const redact = <T>(value: T) => own.redact(secrets.redact(value));
    if (reuse instanceof ConversationReplay)
      return { ...result, usage: reuse.paidUsage(result), replay: reuse.affected(result, redact) ?? "unchanged" };
    if (!(reuse instanceof ConversationRecorder) || result.status !== "passed") return result;
    const record = reuse.finish(redact);
    if (!record) return { ...result, unrecorded: "secret" };
    const packed = packRecord(record);
    return packed.length > LIMITS.recordBytes ? { ...result, unrecorded: "size" } : { ...result, record: packed };
  }
}
