import type { Io } from "../../core/io.ts";
import type { TrialError, TrialResult } from "../../core/result/trial.ts";
import type { Secrets } from "../../core/secrets.ts";
import { canResume, restarted } from "../../core/trial/advance.ts";
import { typeOfAgent } from "../../core/trial/agent-phase.ts";
import { doubtMaskedPass, replayedState, unplayableState } from "../../core/trial/replay.ts";
import { resultOf } from "../../core/trial/result.ts";
import { agentOf, newTrialState, type Trial, type TrialState } from "../../core/trial/state.ts";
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
  onFatal(error: TrialError | undefined): void;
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
  if (saved && !canResume(trial)) trial.state = { ...restarted(trial), notes: saved.abandoned ? saved.notes : [] };
  // A crash during the very first request must leave something to tear down.
  const agent = agentOf(trial);
  if (agent.config.teardown || typeOfAgent(agent).call) await savedTrials.save(id, trial.state, secrets);
  const endpoints = stage.tools.open(trial, toolOrigins, stage.identity);
  const steps = new PacedSteps(trial, stage.pacer, stage.outlet.window);

  try {
    while (trial.state.phase !== "done") {
      const { fault, retryInMs } = await steps.next();
      if (fault?.traits.endsRun) stage.onFatal(resultOf(trial, secrets).error ?? undefined);
      await savedTrials.save(id, endpoints.hide(trial.state), secrets);
      // A stop cuts the wait short, and the next step ends the trial.
      if (retryInMs) await io.sleep(retryInMs).catch(() => {});
    }
  } finally {
    steps.end();
    endpoints.close();
  }
  trial.state = endpoints.hide(trial.state);
  if (stored && !("problem" in stored)) doubtMaskedPass(trial.state, stored);
  return recorder.finish(resultOf(trial, secrets));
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
  return "problem" in stored ? unplayableState(stored.problem, io) : replayedState(stored, io);
}
