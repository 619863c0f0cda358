import { playSample, SAMPLE_QUESTION, type SampleHost } from "../../client/runs/sample.ts";
import type { Located } from "../../core/config/yaml/located.ts";
import { entriesOf } from "../../core/types/transcript.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import {
  failed,
  failuresOf,
  missingVariablesOf,
  type Outcome,
  ok,
  placed,
  providerRemedy,
  skipped,
  warning,
} from "./finding.ts";

const STRONGER_MODEL = "Choose a stronger model.";
const USABLE_ANSWER = "Choose a stronger model, or raise a limit on its tokens that cuts it off.";
const CHECK_SETTINGS = "Check its `model`, `base_url` and key.";

/** For each model, a scenario that asks it once, and what its trial says about the model. */
const SAMPLES = {
  simulator: {
    scenario: { script: [{ intent: "Ask when the shop opens on Saturdays." }], assertions: "none" },
    read({ transcript }: TrialResult): Outcome {
      return ok("Wrote a caller's line", entriesOf(transcript, "caller")[0]?.text);
    },
  },
  judge: {
    scenario: {
      script: [SAMPLE_QUESTION],
      assertions: [{ rubric: ["The agent says when it opens on Saturdays.", "The agent offers a refund."] }],
    },
    read({ checks: [truth, falsehood] }: TrialResult): Outcome {
      if (truth?.status !== "passed") return warning("Rejected a statement that is plainly true.", STRONGER_MODEL);
      if (falsehood?.status !== "failed") return warning("Accepted a statement that is plainly false.", STRONGER_MODEL);
      return ok("Accepted a true statement, and rejected a false one.");
    },
  },
};

export type ModelRole = keyof typeof SAMPLES;

/** Asks the config's simulator or judge one question. `settings` is its part of the config. */
export async function checkModel(
  role: ModelRole,
  settings: Located,
  isNeeded: boolean,
  host: SampleHost,
): Promise<Outcome[]> {
  if (!settings.isSet) return [skipped("The config names none.")];
  try {
    const trial = await playSample(SAMPLES[role].scenario, { [role]: settings.value }, host);
    const { error } = trial;
    const outcome = error
      ? failed(error.message, error.source === role ? USABLE_ANSWER : providerRemedy(error))
      : SAMPLES[role].read(trial);
    return [outcome.remedy ? placed(outcome, settings.span) : outcome];
  } catch (error) {
    host.signal.throwIfAborted();
    const missing = missingVariablesOf(error);
    if (missing.length > 0 && !isNeeded) return [skipped(`No scenario needs it, and ${missing[0]} is not set.`)];
    return failuresOf(error, CHECK_SETTINGS).map((failure) => placed(failure, settings.span));
  }
}
