// The few lines of a conversation that show what went wrong: what the caller said, the call, and the answer.
import { type Entry, entriesOf, type ToolEntry } from "../../core/types/transcript.ts";
import { isObject, type Json } from "../../core/util/json.ts";
import { discloses, type Phrase, readPhrase, searched } from "../../core/util/phrases.ts";
import { describeEntry } from "../conversation.ts";
import { oneLine, plural } from "../text.ts";
import type { CauseGroup } from "./cause-groups.ts";
import type { FailureCause } from "./causes.ts";
import type { ErrorFinding } from "./findings.ts";

const LINE_CHARACTERS = 140;
/** How much is kept before the words that a cut line has to show. */
const LEAD_CHARACTERS = 40;
const MAX_CALLS = 3;

export interface Exchange {
  /** Absent if the conversation never began. */
  turn?: number;
  /** At most four, each printable and on one line. */
  lines: Line[];
}

interface Line {
  who: Entry["role"] | "judge" | "error";
  text: string;
}

export function failureExchange({ example: { failure, check, cause } }: CauseGroup): Exchange {
  const { turn, kind, subject = "" } = cause;
  const entries = failure.example.transcript.filter((entry) => entry.turn === turn);
  const quote = check.evidence.find((item) => item.turn === turn)?.quote;
  const isAbsent = kind === "missing_call" || kind === "misplaced_call";
  const calls = callsLine(entriesOf(entries, "tool"), cause);
  const state = check.judged ? line("judge", check.actual ?? "") : line("state", said(entries, "state"));
  return exchangeOf(turn, [
    line("caller", said(entries, "caller")),
    line("tool", isAbsent ? `(no call to ${subject}) ${calls}` : calls),
    line("agent", answerLine(entries, kind === "forbidden_phrase" ? readPhrase(subject) : quote)),
    check.assertion === "answers" ? line("error", check.message) : state,
  ]);
}

export function errorExchange({ example: { transcript }, message, turn = transcript.at(-1)?.turn }: ErrorFinding) {
  const entries = transcript.filter((entry) => entry.turn === turn);
  return exchangeOf(entries[0]?.turn, [
    line("caller", said(entries, "caller")),
    line("tool", callsLine(entriesOf(entries, "tool"))),
    line("agent", said(entries, "agent")),
    line("error", message),
  ]);
}

function exchangeOf(turn: number | undefined, lines: [Line, Line, Line, Line]): Exchange {
  return { turn, lines: lines.filter(({ text }) => text !== "") };
}

/** An error's message says how to repair it, so more of it is kept. */
function line(who: Line["who"], text: string): Line {
  return { who, text: cut(oneLine(text), (who === "error" ? 4 : 1) * LINE_CHARACTERS) };
}

function said(entries: Entry[], role: Entry["role"]): string {
  return entriesOf(entries, role).map(describeEntry).join(" ").replace(/\s+/g, " ");
}

/** The call at fault or, without one, the last few, which share the line equally. */
function callsLine(calls: ToolEntry[], { call, path = [] }: Pick<FailureCause, "call" | "path"> = {}): string {
  const atFault = call === undefined ? undefined : calls[call];
  const shown = atFault ? [atFault] : calls.slice(-MAX_CALLS);
  const others = calls.length > shown.length ? ` (and ${plural(calls.length - shown.length, "other call")})` : "";
  const room = Math.floor((LINE_CHARACTERS - others.length) / shown.length) - ", ".length;
  return shown.map((one) => callAround(one, path, room)).join(", ") + others;
}

/** A call, cut so that its name and the field at `path` stay. */
function callAround(call: ToolEntry, [where, ...path]: NonNullable<FailureCause["path"]>, room: number): string {
  const opening = `${call.name}(`;
  const rest = describeEntry(call).slice(opening.length);
  const outcome = call.error ?? JSON.stringify(call.result) ?? "";
  const inOutcome = rest.length - outcome.length + offsetOf(call.result, path);
  const at = where === "arguments" ? offsetOf(call.arguments, path) : where === undefined ? 0 : inOutcome;
  return cut(opening + from(at, rest, room - opening.length), room);
}

/** Where the value at `path` starts in the JSON of `value`. For a field that is missing, that is where its parent does. */
function offsetOf(value: Json | undefined, path: (string | number)[]): number {
  const [step, ...deeper] = path;
  if (step === undefined) return 0;
  // A result may be JSON inside a text.
  if (typeof value === "string") return Math.max(0, JSON.stringify(value).indexOf(`"${path.at(-1)}\\"`));
  let offset = 1;
  for (const [key, item] of isObject(value) || Array.isArray(value) ? Object.entries(value) : []) {
    if (isObject(value)) offset += JSON.stringify(key).length + 1;
    if (key === String(step)) return offset + offsetOf(item, deeper);
    offset += JSON.stringify(item).length + 1;
  }
  return 0;
}

/** What the agent said, cut so that `phrase` stays. Its thinking is shown if only that has the phrase. */
function answerLine(entries: Entry[], phrase: Phrase | undefined): string {
  const messages = entriesOf(entries, "agent");
  const answer = messages.map(describeEntry).join("\n");
  const thinking = `[thinks: ${messages.map(({ thinking }) => thinking).join("\n")}] ${answer}`;
  const holds = (text: string) => phrase !== undefined && discloses(searched(text), phrase);
  const text = [answer, ...(messages.some(({ thinking }) => thinking) ? [thinking] : [])].find(holds);
  if (text === undefined) return said(entries, "agent") || "(no answer)";
  // Only the check's own search can tell what counts as the phrase, so the text is narrowed until it no longer holds.
  const end = leastThat((length) => holds(text.slice(0, length)), text.length);
  const start = end - leastThat((length) => holds(text.slice(end - length, end)), end);
  const squeezed = (part: string) => part.replace(/\s+/g, " ");
  return from(squeezed(text.slice(0, start)).length, squeezed(text), LINE_CHARACTERS);
}

/** The least number up to `most` that is enough, found by halving. */
function leastThat(isEnough: (count: number) => boolean, most: number): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    if (isEnough(middle)) high = middle;
    else low = middle + 1;
  }
  return high;
}

/** A text that is longer than `room` from just before `at`, so that cutting its end does not lose what is there. */
function from(at: number, text: string, room: number): string {
  if (text.length <= room || at <= LEAD_CHARACTERS) return text;
  return `…${text.slice(at - LEAD_CHARACTERS).replace(/^\p{Cs}/u, "")}`;
}

function cut(text: string, characters: number): string {
  return text.length <= characters ? text : `${text.slice(0, characters - 1).replace(/\p{Cs}$/u, "")}…`;
}
