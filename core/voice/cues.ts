import type { Message } from "../types/messages.ts";
import type { CallerEntry } from "../types/transcript.ts";
import type { JsonObject } from "../util/json.ts";

/** Text that stands in for what is not speech, for agents that read only text. It is documented, so never change it. */
export const CALL_CUES = {
  silence: (seconds: number) => `(The caller says nothing for ${seconds} ${seconds === 1 ? "second" : "seconds"}.)`,
  keys: (keys: string) => `(The caller presses the keys ${keys})`,
  interrupted: "The caller cut in here, and heard no more.",
  talkedOver: "The caller cut in here, and the agent talked on.",
  callerId: (id: string) => `The caller is calling from ${id}.`,
};

/** A message's text, or the cue for its silence or key presses. */
export function textOrCue({ text, silenceMs, dtmf }: Message): string {
  if (silenceMs !== undefined) return CALL_CUES.silence(silenceMs / 1000);
  return dtmf === undefined ? text : CALL_CUES.keys(dtmf);
}

/** The same as `textOrCue`, for a caller's entry in a transcript. */
export function entryTextOrCue(entry: Pick<CallerEntry, "text" | "silence_seconds" | "dtmf">): string {
  if (entry.silence_seconds !== undefined) return CALL_CUES.silence(entry.silence_seconds);
  return textOrCue(entry);
}

/** A message's silence, key presses and interruption, as the fields that an agent gets on the voice channel. */
export function voiceFields(message: Message | null): JsonObject {
  const { silenceMs, dtmf, interrupts } = message ?? {};
  return {
    silence_seconds: silenceMs === undefined ? null : silenceMs / 1000,
    dtmf: dtmf ?? null,
    interruption: interrupts ? { after_ms: interrupts.afterMs, heard: interrupts.heard } : null,
  };
}
