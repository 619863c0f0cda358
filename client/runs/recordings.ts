import type { EmbeddedAudio } from "../../core/types/links.ts";
import type { RunResult } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { ClientError } from "../types.ts";
import { type HistoryOptions, withApi } from "./history.ts";

const PRIORITY = { failed: 0, errored: 1, passed: 2 };

/** Chooses the recordings that fit in one report: failures first, and one trial of each scenario before a second of any. */
export function trialsToEmbed({ scenarios }: RunResult): TrialResult[] {
  const ranked = scenarios
    .flatMap(({ trials }) => [...Map.groupBy(trials, ({ status }) => status).values()])
    .flatMap((group) => group.filter(({ recording }) => recording?.seconds).map((trial, rank) => ({ trial, rank })))
    .sort((a, b) => PRIORITY[a.trial.status] - PRIORITY[b.trial.status] || a.rank - b.rank);
  const chosen: TrialResult[] = [];
  let secondsLeft: number = LIMITS.recordedSecondsPerFile;
  for (const { trial } of ranked) {
    const seconds = trial.recording?.seconds ?? 0;
    if (seconds > secondsLeft) continue;
    secondsLeft -= seconds;
    chosen.push(trial);
  }
  return chosen;
}

/** Fetches the recordings for a run's HTML report. If that fails, the report is still written, and says why. */
export async function audioToEmbed(options: HistoryOptions, result: RunResult): Promise<EmbeddedAudio> {
  const wanted = trialsToEmbed(result);
  const wavs = new Map<string, string>();
  if (wanted.length === 0) return { wavs };
  try {
    await withApi(options, async (api) => {
      for (const { conversation_id } of wanted)
        wavs.set(conversation_id, Buffer.from(await api.recording(result.run_id, conversation_id)).toString("base64"));
    });
    return { wavs };
  } catch (error) {
    if (!(error instanceof ClientError)) throw error;
    return { wavs, problem: error.message };
  }
}
