import { Fault } from "../fault.ts";
import { LIMITS } from "../limits.ts";
import type { TrialState } from "./state.ts";

/** Measures the entries that are new. One that would pass the limit is dropped with all after it, and the trial errors. */
export function limitTranscript(state: TrialState): void {
  state.measured ??= { entries: 0, characters: 0 };
  const { transcript, measured } = state;
  for (; measured.entries < transcript.length; measured.entries++) {
    const characters = measured.characters + JSON.stringify(transcript[measured.entries]).length;
    if (characters > LIMITS.transcriptCharacters) {
      transcript.length = measured.entries;
      throw new Fault("engine", `The transcript grew past the limit of ${LIMITS.transcriptCharacters} characters.`);
    }
    measured.characters = characters;
  }
}
