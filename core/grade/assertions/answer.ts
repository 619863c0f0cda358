import { entriesOf } from "../../types/transcript.ts";
import { isObject, type Json } from "../../util/json.ts";
import type { Evidence } from "./assertion-type.ts";

/** The messages of the last turn that hold any words. */
export function lastAnswer({ transcript, turns }: Evidence): { turn?: number; texts: string[] } {
  const turn = turns.at(-1)?.turn;
  const messages = entriesOf(transcript, "agent").filter((message) => message.turn === turn);
  return { turn, texts: messages.map(({ text }) => text.trim()).filter(Boolean) };
}

/** Other patterns, such as `$not`, also match a missing value, but would then pass on an agent that sends nothing. */
export function asksForAbsence(pattern: Json): boolean {
  return isObject(pattern) && pattern.$exists === false;
}
