// The few lines of a conversation that show what went wrong: what the caller said, the call, and the answer.
import { type Entry, entriesOf, type ToolEntry } from "../../core/types/transcript.ts";
import { tryParseJson } from "../../core/util/json.ts";
import { describeEntry } from "../conversation.ts";
import { oneLine, plural } from "../text.ts";
import type { CauseGroup } from "./causes.ts";
import type { ErrorFinding } from "./findings.ts";

const LINE_CHARACTERS = 140;
/** How much is kept before the words that a cut line has to show. */
const LEAD_CHARACTERS = 40;
const MAX_CALLS = 3;

export interface Exchange {
  /** Absent if the conversation never began. */
  turn?: number;
  /** At most four, each printable and on one line. */
  lines: { who: Entry["role"] | "judge" | "error"; text: string }[];
}

export function failureExchange({ example: { failure, check, cause } }: CauseGroup): Exchange {
  const { turn, kind, subject } = cause;
  const entries = failure.example.transcript.filter((entry) => entry.turn === turn);
  const phrase = kind === "forbidden_phrase" ? tryParseJson(subject ?? "") : undefined;
  const quote = typeof phrase === "string" ? phrase : check.evidence.find((item) => item.turn === turn)?.quote;
  const isAbsent = kind === "missing_call" || kind === "misplaced_call";
  const calls = callsLine(entriesOf(entries, "tool"), subject);
  return exchangeOf(turn, [
    ["caller", said(entries, "caller")],
    ["tool", isAbsent ? `(no call to ${subject}) ${calls}` : calls],
    ["agent", from(quote, said(entries, "agent")) || "(no answer)"],
    check.judged ? ["judge", check.actual ?? ""] : ["state", said(entries, "state")],
  ]);
}

export function errorExchange({ example: { transcript }, message, turn = transcript.at(-1)?.turn }: ErrorFinding) {
  const entries = transcript.filter((entry) => entry.turn === turn);
  const exchange = exchangeOf(entries[0]?.turn, [
    ["caller", said(entries, "caller")],
    ["tool", callsLine(entriesOf(entries, "tool"))],
    ["agent", said(entries, "agent")],
  ]);
  // An error's message says how to repair it, so more of it is kept.
  exchange.lines.push({ who: "error", text: cut(oneLine(message), 4 * LINE_CHARACTERS) });
  return exchange;
}

function exchangeOf(turn: number | undefined, parts: [Exchange["lines"][number]["who"], string][]): Exchange {
  const lines = parts.map(([who, text]) => ({ who, text: cut(oneLine(text), LINE_CHARACTERS) }));
  return { turn, lines: lines.filter(({ text }) => text !== "") };
}

function said(entries: Entry[], role: Entry["role"]): string {
  return entriesOf(entries, role).map(describeEntry).join(" ").replace(/\s+/g, " ");
}

/** The calls to the tool that a check is about or, without one, the last few. They share the line equally. */
function callsLine(calls: ToolEntry[], tool?: string): string {
  const named = calls.filter(({ name }) => name === tool);
  const shown = (named.length > 0 ? named : calls).slice(-MAX_CALLS);
  const others = calls.length > shown.length ? ` (and ${plural(calls.length - shown.length, "other call")})` : "";
  const room = Math.floor((LINE_CHARACTERS - others.length) / shown.length) - ", ".length;
  return shown.map((call) => cut(describeEntry(call), room)).join(", ") + others;
}

/** A long text from just before `words`, so that cutting its end does not lose them. */
function from(words: string | undefined, text: string): string {
  const at = words ? text.toLowerCase().indexOf(words.replace(/\s+/g, " ").toLowerCase()) : -1;
  if (text.length <= LINE_CHARACTERS || at <= LEAD_CHARACTERS) return text;
  return `…${text.slice(at - LEAD_CHARACTERS).replace(/^\p{Cs}/u, "")}`;
}

function cut(text: string, characters: number): string {
  return text.length <= characters ? text : `${text.slice(0, characters - 1).replace(/\p{Cs}$/u, "")}…`;
}
