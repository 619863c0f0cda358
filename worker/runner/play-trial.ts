import type { Io } from "../../core/net/io.ts";
import { doubtMaskedPass, stateBeforeGrading, stateWithoutConversation } from "../../core/play/regrade.ts";
import { playWithRestarts } from "../../core/play/restarts.ts";
import { resultOf } from "../../core/play/result.ts";
import { agentOf, newTrialState, type Trial, type TrialState } from "../../core/play/state.ts";
import { canResume, restartedState, runTrial } from "../../core/play/trial.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import type { StepScheduler } from "../scheduler/index.ts";
import { withAttachmentsNamed, withAttachmentsRestored } from "./attachment-copies.ts";
import type { HeldParts } from "./held-parts.ts";
import type { Job, Replay, RunContext } from "./protocol.ts";
import { Recorder } from "./recorder.ts";
import { isCheapToRestart, needsCleanUp } from "./restart-cost.ts";
import type { SavedTrials } from "./saved-trials.ts";
import type { ToolEndpoints } from "./tools/endpoints.ts";
import type { RunnerTraces } from "./traces/runner-traces.ts";

/** Which Runner of which run this is. It is stored while the Runner is busy. */
export interface RunnerIdentity {
  runId: string;
  index: number;
}

/** The `RunContext` as a Runner holds it, with its secrets ready for use, and the parts that its trials need. */
export type RunnerContext = Omit<RunContext, "secrets"> & { secrets: Secrets; parts: HeldParts };

/** What a Runner's trials share. */
interface TrialServices {
  host: Host;
  savedTrials: SavedTrials;
  scheduler: StepScheduler;
  tools: ToolEndpoints;
  loadTraces(): Promise<RunnerTraces>;
  identity: RunnerIdentity;
  context: RunnerContext;
}

/** Plays one trial to its end, from its saved state if there is any, and saves it once that is worthwhile. */
export async function playTrial(job: Job, io: Io, services: TrialServices): Promise<TrialResult> {
  const { id, seed, alwaysJudge, replay } = job;
  const { secrets, parts, id: contextId } = services.context;
  const plan = parts.planFor(job, services.context.plan);
  const scenario = secrets.reveal(job.scenario, contextId);
  const reuse = job.reuse && (await (await import("./reuse.ts")).JobReuse.load(job.reuse, services));
  const saved = await services.savedTrials.load(id, io);
  const recorder = recorderOf(id, services);
  const stored = replay && (await storedTrial(replay, services));
  const trial: Trial = {
    scenario,
    plan,
    seed,
    alwaysJudge,
    io,
    record: (caller, agent) => recorder.add(trial.state.conversationId, caller, agent),
    state: saved ? withAttachmentsRestored(saved, { scenario, plan }) : firstState(stored, io),
    ...reuse?.settingOf(scenario),
  };
  // Saved state does not say how much of a record was used.
  if (saved && (reuse?.isReplay || !canResume(trial))) trial.state = restartedState(trial);
  const state = await playWithRestarts(trial, () => {
    reuse?.begin(trial);
    return playOnce(id, trial, services);
  });
  const result = resultOf({ ...trial, state }, secrets);
  if (reuse) return reuse.finish(trial, await recorder.finish({ ...result, seed }), secrets);
  if (!stored) return recorder.finish({ ...result, seed });
  // A regrade makes no random choices, so it keeps the seed of the trial that did.
  return recorder.finish("problem" in stored ? result : { ...doubtMaskedPass(result, stored), seed: stored.seed });
}

/** Plays and grades the trial's present conversation. Returns its state, without the token of its URLs. */
async function playOnce(id: number, trial: Trial, services: TrialServices): Promise<TrialState> {
  const { savedTrials, scheduler, tools, identity } = services;
  const { secrets, toolOrigins } = services.context;
  if (needsCleanUp(trial)) await savedTrials.save(id, trial.state, secrets);
  const endpoints = tools.open(trial, toolOrigins, identity);
  if (agentOf(trial).config.traces) trial.traces = (await services.loadTraces()).of(trial, identity, services.context);
  const onProgress = async () => {
    // Saved state is never left behind the trial: it would undo steps that must not be repeated.
    if (!savedTrials.has(id) && isCheapToRestart(trial)) return;
    await savedTrials.save(id, endpoints.hide(withAttachmentsNamed(trial.state, trial)), secrets);
  };
  try {
    await scheduler.run(trial, (schedule) => runTrial(trial, { schedule, onProgress }));
  } finally {
    endpoints.close();
  }
  return endpoints.hide(trial.state);
}

function recorderOf(trial: number, { host, scheduler, identity }: TrialServices): Recorder {
  return new Recorder((chunk) =>
    scheduler.requests.send("object", () =>
      host.run(identity.runId).addAudio({ ...chunk, trial, runner: identity.index }),
    ),
  );
}

type ReplayedTrial = TrialResult | { problem: string };

async function storedTrial(replay: Replay, { host, scheduler }: TrialServices): Promise<ReplayedTrial> {
  if ("problem" in replay) return replay;
  const stored = await scheduler.requests.send("object", () => host.run(replay.runId).trial(replay.trial));
  return stored ?? { problem: "The run that held this transcript was deleted." };
}

function firstState(stored: ReplayedTrial | undefined, io: Io): TrialState {
  if (!stored) return newTrialState(io);
  return "problem" in stored ? stateWithoutConversation(stored.problem, io) : stateBeforeGrading(stored, io);
}
