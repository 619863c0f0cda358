import { baselineAgentKey } from "../../core/play/plan.ts";
import { affordableTrials, hasLimit, overspent, unpricedStop } from "../../core/run/budget.ts";
import type { Stop } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Host, ObjectStorage } from "../host.ts";
import type { FinishedTrial, Job, RunContext, SyncReply, SyncRequest } from "../runner/protocol.ts";
import { isOutageResult, type QueuedTrial, type RunState, Scheduler } from "../scheduler/index.ts";
import { planBaselineUpdates, saveBaselines } from "./baseline-writes.ts";
import { ChangeNotifier } from "./change-notifier.ts";
import type { ClientMonitor } from "./client-monitor.ts";
import { unsealContext } from "./context.ts";
import {
  asBaselineResult,
  enqueueNextRound,
  type GateState,
  gateStateOf,
  judgesFailure,
  settleForFailFast,
} from "./gate.ts";
import { copyReferenceTranscripts, observationsOf } from "./history.ts";
import { rejectMisspeltTools } from "./misspelt-tools.ts";
import { replayOf } from "./regrade.ts";
import { summarizeRun } from "./results.ts";
import { removeRecords, reuseJobOf, saveRecords, saveReuse } from "./reuse.ts";
import { noteUnseenSpending } from "./spending.ts";
import type { RunRecord, RunStore } from "./store.ts";
import { dropCollapsedTopUp, endTopUp, enforceTopUpDeadline, isNewOutcome, isToppingUp, startTopUp } from "./top-up.ts";
import { UnansweredCalls } from "./unanswered-calls.ts";

const KEY_CHANGED: Stop = {
  reason: "fault",
  cause: "key_changed",
  source: "engine",
  message: "The run's secrets cannot be read, because TABLEREAD_SECRET_KEY has changed.",
};

/**
 * Takes a stored run from its first trial to its end. It answers the Runners, saves their results, asks the gate for
 * more trials, decides when to stop, and closes the run. Where and how fast trials are played is up to the scheduler.
 */
export class RunLifecycle {
  readonly changes = new ChangeNotifier();
  readonly #storage: ObjectStorage;
  readonly #store: RunStore;
  readonly #host: Host;
  readonly #client: ClientMonitor;
  readonly #scheduler: Scheduler;
  readonly #unansweredCalls: UnansweredCalls;
  #closing: Promise<void> | undefined;
  #saving: Promise<unknown> | undefined;

  constructor(storage: ObjectStorage, store: RunStore, host: Host, client: ClientMonitor) {
    this.#storage = storage;
    this.#store = store;
    this.#host = host;
    this.#client = client;
    this.#unansweredCalls = new UnansweredCalls(store);
    this.#scheduler = new Scheduler(store.db, host, {
      state: () => this.#state(),
      onResult: (trial, result, outage) => this.#saveResult(trial, result, outage),
    });
  }

  /** Set while the run is being closed. */
  get closing(): Promise<void> | undefined {
    return this.#closing;
  }

  /** Hands out what can be played now, or closes the run if nothing is left. The `syncing` Runner awaits a reply. */
  advance(syncing?: number): void {
    const store = this.#store;
    enforceTopUpDeadline(store);
    let gate: GateState | undefined;
    if (store.queue.isEmpty && !this.#closing && !store.requireRecord().summary) {
      gate = store.db.transaction(() => this.#planNextRound());
      this.#saveBeforeTopUpEnds();
    }
    this.#scheduler.dispatch(syncing);
    this.changes.notify();
    if (!store.queue.isEmpty) return;
    this.#closing ??= this.#close(gate)
      .catch((error) => this.#host.report(error))
      .finally(() => {
        this.#closing = undefined;
      });
  }

  /** Takes a Runner's results, and replies with what it is to play. */
  async sync({ contextId, heldParts, ...status }: SyncRequest): Promise<SyncReply> {
    const context = contextId === this.#store.record?.contextId ? undefined : await this.#context();
    const record = this.#store.record;
    if (!record || record.summary) return { jobs: [], abort: status.playing };

    const finished = status.finished.map(({ id, result }) => ({ id, result: this.#client.reclassifyTimeout(result) }));
    this.#scheduler.receive({ ...status, finished });
    const overBudget = overspent(record.request, this.#store.spending.total);
    if (overBudget) this.#stop(overBudget);
    this.advance(status.runner);

    const { start, abort, quota } = this.#scheduler.instructionsFor(status);
    const jobs = this.#store.db.transaction(() => start.map((trial) => this.#jobOf(trial, record)));
    const held = new Set(context ? [] : heldParts);
    const missing = [...new Set(jobs.flatMap(({ parts = [] }) => parts))].filter((position) => !held.has(position));
    // A Runner that still runs an earlier release would play without the parts. The next check wakes it again.
    if (!heldParts && missing.length > 0) return { context, quota, jobs: [], abort };
    const parts = await this.#store.parts.open(record.contextId, missing, this.#host.settings);
    if (!parts) this.#stop(KEY_CHANGED);
    return { context, quota, jobs: parts ? jobs : [], parts, abort };
  }

  /** Looks for lost Runners and for a lost client, and picks up whatever a restart cut short. */
  check(): void {
    this.#store.db.transaction(() => {
      this.#scheduler.checkRunners();
      const clientGone = this.#client.check();
      if (clientGone) this.#stop(clientGone);
    });
    this.#saveBeforeTopUpEnds();
    this.advance();
  }

  cancel(): void {
    this.#stop({ reason: "cancelled", message: "The run was cancelled." });
    // The run may have been stopped already, by a process that died before its Runners were told.
    this.#scheduler.stop();
    this.advance();
  }

  /** For a retry or a resume, inside its transaction: forgets the earlier client and the earlier crashes. */
  reopen(): void {
    this.#client.forget();
    this.#unansweredCalls.forget();
    this.#scheduler.reopen();
  }

  /** With the queue empty: queues the trials that the gate wants or, once it has decided, the top-ups. */
  #planNextRound(): GateState {
    const store = this.#store;
    rejectMisspeltTools(store);
    const { policy, request, stopped } = store.requireRecord();
    const gate = gateStateOf(store, policy);
    endTopUp(store, gate);
    const mayPlay = !stopped && !request.regrade_of;
    if (mayPlay && enqueueNextRound(store, gate, policy)) return gate;
    planBaselineUpdates(store, gate);
    if (mayPlay) startTopUp(store, gate);
    return gate;
  }

  /** Saves the baselines while top-ups are played, so that a job that is killed loses only the last few. */
  #saveBeforeTopUpEnds(): void {
    const record = this.#store.requireRecord();
    if (!isToppingUp(record)) return;
    const gate = gateStateOf(this.#store, record.policy);
    dropCollapsedTopUp(this.#store, gate);
    const saving = saveBaselines(this.#store, gate, this.#host);
    this.#saving = Promise.all([this.#saving, saving.catch((error) => this.#host.report(error))]);
  }

  #stop(stopped: Stop): void {
    const record = this.#store.requireRecord();
    if (record.stopped || record.summary) return;
    this.#store.save({ ...record, stopped });
    this.#scheduler.stop();
  }

  #state(): RunState {
    const {
      identity,
      request,
      stopped,
      contextId,
      agentLimits = [],
      maxCalls = Infinity,
    } = this.#store.requireRecord();
    const { needs, largest } = this.#store.parts.needsIn(contextId);
    const { charactersInPlay = Infinity } = this.#host.settings;
    const state: RunState = {
      runId: identity.run_id,
      stopped: stopped !== null,
      parallelism: request.parallelism,
      maxInPlay: this.#client.isReady ? maxCalls : 0,
      agentLimits,
      sizes: { allowed: charactersInPlay, largest, of: (scenario) => needs[scenario]?.characters ?? 0 },
    };
    if (!hasLimit(request)) return state;
    const { total, trials } = this.#store.spending;
    return { ...state, budget: { played: trials, affordable: affordableTrials(request, total, trials) } };
  }

  /** The context for a Runner that lacks it. If it can no longer be decrypted, the run stops. */
  async #context(): Promise<RunContext | undefined> {
    const sealed = this.#store.sealedContext;
    if (!sealed) return undefined;
    const opened = await unsealContext(sealed, this.#host);
    if (opened) {
      const { contextId, request } = this.#store.requireRecord();
      return {
        ...opened,
        id: contextId,
        hasBudget: hasLimit(request),
        relayed: this.#client.isExpected,
        relaysText: true,
      };
    }
    this.#stop(KEY_CHANGED);
    return undefined;
  }

  #jobOf(trial: QueuedTrial, record: RunRecord): Job {
    const {
      identity: { seed },
      request: { regrade_of },
      policy,
      contextId,
    } = record;
    const { id, side, ordinal } = trial;
    const scenario = this.#store.scenario(trial.scenario);
    const alwaysJudge = judgesFailure(this.#store, trial, policy);
    const parts = this.#store.parts.needsIn(contextId).needs[trial.scenario]?.parts;
    if (regrade_of) return { id, scenario, parts, seed, alwaysJudge, replay: replayOf(this.#store, regrade_of, trial) };
    const agent = side === "baseline" ? baselineAgentKey(scenario.agent) : scenario.agent;
    const reuse = reuseJobOf(this.#store, trial, record);
    return { id, scenario: { ...scenario, agent }, parts, seed: seed + ordinal, alwaysJudge, reuse };
  }

  /** Stores a trial's result, and stops the run if the result calls for that. */
  #saveResult(trial: QueuedTrial, finished: FinishedTrial, outage: Stop | undefined): void {
    const { record: _record, unrecorded: _unrecorded, replay: _replay, ...result } = finished;
    const store = this.#store;
    const record = store.requireRecord();
    const { stopped, request, policy } = record;
    const isTopUp = isToppingUp(record);
    // Half a conversation is of use only to someone who cancelled the run.
    if (result.ended_by === "cancelled" && (stopped?.reason !== "cancelled" || isTopUp)) return;
    // The error that stopped the run is reported once, and not by every trial that was under way.
    if (stopped && repeatsStop(result, stopped)) return;
    saveReuse(store, trial, finished);
    const keepsTranscript = trial.side !== "replay" && (!isTopUp || isNewOutcome(store, trial.scenario, result));
    store.results.add(trial, trial.side === "baseline" ? asBaselineResult(store, result) : result, keepsTranscript);
    const heldBack = result.typed_notes?.find(({ kind }) => kind === "held_back");
    if (heldBack) store.addNoteOnce("held_back", heldBack.message);
    if (stopped) return;

    const unreachable = this.#unansweredCalls.count(trial, result) ?? outage;
    if (unreachable) this.#stop(unreachable);
    else if (request.fail_fast && settleForFailFast(store, trial.scenario, policy))
      this.#stop({ reason: "fail_fast", message: "The run stopped at its first failure." });
    else if (result.error?.fatal)
      this.#stop({ reason: "fault", cause: "fatal_error", message: result.error.message, source: result.error.source });
    else if (request.max_cost !== undefined && result.unpriced_models) this.#stop(unpricedStop(result.unpriced_models));
  }

  /** A run reads as over only once its Project knows, so that a client that exits at that moment loses nothing. */
  async #close(known: GateState | undefined): Promise<void> {
    const store = this.#store;
    if (store.requireRecord().summary) return;
    // A stopped run's queue can empty as its trials are handed out, after the round was last planned.
    const gate = known ?? store.db.transaction(() => this.#planNextRound());
    noteUnseenSpending(store);
    const record = store.requireRecord();
    await copyReferenceTranscripts(store, gate, this.#host);
    const summary = summarizeRun(store, record, true, gate);
    await this.#saving;
    await saveBaselines(store, gate, this.#host);
    await saveRecords(store, gate, this.#host);
    const project = this.#host.project(summary.project);
    await project.finishRun(
      summary,
      store.db.transaction(() => observationsOf(store, gate.rows, record)),
    );
    await project.prune(summary, record.retention);
    store.db.transaction(() => {
      store.save({ ...record, summary });
      store.documents.put("decisions", gate.assessment.decisions);
      store.removeSealedContext();
      removeRecords(store);
      store.audio.sweep();
    });
    this.changes.notify();
    this.#client.relay.reset();
    await this.#storage.deleteAlarm();
  }
}

/** Whether a trial ended in the same error that stopped the run. */
function repeatsStop(result: TrialResult, { source, cause }: Stop): boolean {
  if (!result.error || result.error.source !== source) return false;
  return cause === "fatal_error" ? result.error.fatal === true : cause === "outage" && isOutageResult(result);
}
