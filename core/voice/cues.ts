import type { Message } from "../types/messages.ts";
import type { CallerEntry } from "../types/transcript.ts";
import type { JsonObject } from "../util/json.ts";
import { CALL_CUES } from "./call-cues.ts";

/** A message's words, or the cue for its silence or keys. */
export function wordsOf({ text, silenceMs, dtmf }: Message): string {
  if (silenceMs !== undefined) return CALL_CUES.silence(silenceMs / 1000);
  return dtmf === undefined ? text : CALL_CUES.keys(dtmf);
}

export function wordsOfEntry(entry: Pick<CallerEntry, "text" | "silence_seconds" | "dtmf">): string {
  if (entry.silence_seconds !== undefined) return CALL_CUES.silence(entry.silence_seconds);
  return wordsOf(entry);
}

/** What happened on the line besides words, for an agent that reads fields. */
export function callFields(message: Message | null): JsonObject {
  const { silenceMs, dtmf, interrupts } = message ?? {};
  return {
    silence_seconds: silenceMs === undefined ? null : silenceMs / 1000,
    dtmf: dtmf ?? null,
    interruption: interrupts ? { after_ms: interrupts.afterMs, heard: interrupts.heard } : null,
  };
}
