import type { Io } from "../../core/net/io.ts";
import { doubtMaskedPass, stateBeforeGrading, stateWithoutConversation } from "../../core/play/regrade.ts";
import { resultOf } from "../../core/play/result.ts";
import { agentOf, agentTypeOf, newTrialState, type Trial, type TrialState } from "../../core/play/state.ts";
import { canResume, restartedState, runTrial } from "../../core/play/trial.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import type { Outlet } from "./outlet.ts";
import { PacedSteps } from "./paced-steps.ts";
import type { Pacer } from "./pacer.ts";
import type { Briefing, Job, Replay } from "./protocol.ts";
import { Recorder } from "./recorder.ts";
import type { SavedTrials } from "./saved-trials.ts";
import type { ToolEndpoints } from "./tool-endpoints.ts";

export interface Identity {
  runId: string;
  index: number;
}

export type OpenBriefing = Omit<Briefing, "secrets"> & { secrets: Secrets };

/** What a Runner lends to each of its trials. */
interface Stage {
  host: Host;
  savedTrials: SavedTrials;
  outlet: Outlet;
  pacer: Pacer;
  tools: ToolEndpoints;
  identity: Identity;
  briefing: OpenBriefing;
}

/** Plays one trial to its end, from its saved state if there is any, and saves it after every step. */
export async function playTrial({ id, scenario, seed, replay }: Job, io: Io, stage: Stage): Promise<TrialResult> {
  const { savedTrials } = stage;
  const { plan, secrets, mark, toolOrigins } = stage.briefing;
  const saved = await savedTrials.load(id, io);
  const recorder = recorderOf(id, stage);
  const stored = replay && (await storedTrial(replay, stage));
  const trial: Trial = {
    scenario: secrets.reveal(scenario, mark),
    plan,
    seed,
    io,
    record: (caller, agent) => recorder.add(trial.state.conversationId, caller, agent),
    state: saved ?? firstState(stored, io),
  };
  if (saved && !canResume(trial)) trial.state = restartedState(trial);
  // A crash during the very first request must leave something to tear down.
  if (agentOf(trial).config.teardown || agentTypeOf(trial).call) await savedTrials.save(id, trial.state, secrets);
  const endpoints = stage.tools.open(trial, toolOrigins, stage.identity);
  const steps = new PacedSteps(trial, stage.pacer, stage.outlet.window);

  try {
    await runTrial(trial, {
      schedule: (attempt) => steps.run(attempt),
      onProgress: () => savedTrials.save(id, endpoints.hide(trial.state), secrets),
    });
  } finally {
    steps.end();
    endpoints.close();
  }
  const result = resultOf({ ...trial, state: endpoints.hide(trial.state) }, secrets);
  return recorder.finish(stored && !("problem" in stored) ? doubtMaskedPass(result, stored) : result);
}

function recorderOf(trial: number, { host, outlet, identity }: Stage): Recorder {
  return new Recorder((chunk) =>
    outlet.callObject(() => host.run(identity.runId).addAudio({ ...chunk, trial, runner: identity.index })),
  );
}

type Stored = TrialResult | { problem: string };

async function storedTrial(replay: Replay, { host, outlet }: Stage): Promise<Stored> {
  if ("problem" in replay) return replay;
  const stored = await outlet.callObject(() => host.run(replay.runId).trial(replay.trial));
  return stored ?? { problem: "The run that held this transcript was deleted." };
}

function firstState(stored: Stored | undefined, io: Io): TrialState {
  if (!stored) return newTrialState(io);
  return "problem" in stored ? stateWithoutConversation(stored.problem, io) : stateBeforeGrading(stored, io);
}
