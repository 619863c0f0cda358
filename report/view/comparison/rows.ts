// Says how each call or message differs from its counterpart, and whether that is more than chance and wording.
import type { Entry } from "../../../core/types/transcript.ts";
import type { Json, JsonObject } from "../../../core/util/json.ts";
import { describeEntry } from "../../conversation.ts";
import { clipBytes, plural, someOf } from "../../text.ts";
import type { Match } from "./align.ts";
import type { Concerns } from "./concerns.ts";
import { asData, type FieldChange, fieldChanges, pathText } from "./fields.ts";
import { GeneratedIds, withoutGenerated } from "./generated.ts";
import { changedFigures, markWords, type Sides } from "./words.ts";

/** One call, message or change of state, in both conversations. Its texts may come from an agent. */
export interface Row extends Match {
  role: Entry["role"];
  /** For a call: the tool's name. */
  tool?: string;
  /** `minor` is other words, other generated ids and times, or a turn that the later conversation never came to. */
  weight: "same" | "minor" | "major";
  /** What differs, such as "count is 20, not 2". It describes the later conversation. */
  note: string;
  /** Set if a failed check names the tool, quotes the answer, or is about a phrase that only one answer has. */
  checked: boolean;
  /** How much of what differs the failed checks name. It is 0 for none. */
  relevance: number;
  /** The fields that differ, apart from a message's words. Those that the failed checks name come first. */
  fields: FieldChange[];
  /** The fields that differ only as generated ids and times do. */
  generated: FieldChange[];
  /** Set if a message's words differ. */
  reworded: boolean;
  /** Set if the later conversation had ended before this point. */
  unreached?: true;
  /** The numbers and codes in those words that changed. */
  figures?: Sides<string[]>;
}

const VALUE_BYTES = 60;
const FIELDS_NAMED = 2;

export function rowsOf(matches: Match[], concerns: Concerns): Row[] {
  const ids = new GeneratedIds(concerns);
  const lastTurn = matches.findLast(({ after }) => after)?.turn ?? 0;
  return matches.map((match) => {
    const { before, after, turn } = match;
    const entry = (after ?? before) as Entry;
    const tool = entry.role === "tool" ? entry.name : undefined;
    const checked = concerns.names(tool) || concerns.quotes(after);
    const row = { ...match, role: entry.role, tool, checked, relevance: 0, fields: [], generated: [], reworded: false };
    const found =
      before && after ? differences(row, [before, after], ids, concerns) : absence(match, turn > lastTurn && !checked);
    return { ...row, ...found };
  });
}

function absence(match: Match, isAfterTheEnd: boolean): Pick<Row, "weight" | "note" | "unreached"> {
  const { turn, before, after, movedTo } = match;
  if (movedTo !== undefined)
    return { weight: "major", note: `${movedTo > turn ? "not called until" : "already called on"} turn ${movedTo}` };
  if (isAfterTheEnd) return { weight: "minor", note: "not reached", unreached: true };
  const { role } = (after ?? before) as Entry;
  if (role === "tool") return { weight: "major", note: after ? "an extra call" : "not called" };
  if (role === "state") return { weight: "major", note: after ? "an extra change" : "not reported" };
  // A caller who takes more or fewer turns is no fault of the agent's.
  return { weight: role === "caller" ? "minor" : "major", note: after ? "an extra message" : "no message" };
}

function differences(
  { moved, checked }: Pick<Row, "moved" | "checked">,
  [before, after]: Sides<Entry>,
  ids: GeneratedIds,
  concerns: Concerns,
) {
  const all = fieldChanges(dataOf(before), dataOf(after));
  const { generated = [], fields = [] } = Object.groupBy(all, (change) =>
    ids.explains(change, checked) ? "generated" : "fields",
  );
  fields.sort((a, b) => concerns.relevanceOf(b) - concerns.relevanceOf(a));
  const texts: Sides<string> = [textOf(before), textOf(after)];
  const reworded = texts[0] !== texts[1];
  const figures = reworded ? changedFigures(ids.without(texts)) : undefined;
  const phrases = concerns.phraseChanges([before, after]);
  // Calls that a model makes together come in any order.
  const isReordered = moved && before.turn === after.turn;
  const major = [
    ...phrases,
    ...(moved && !isReordered ? [`called on turn ${after.turn}, not on turn ${before.turn}`] : []),
    ...(isReordered && checked ? ["called in another order"] : []),
    ...(figures && phrases.length === 0 ? [`says ${listed(figures[1])}, not ${listed(figures[0])}`] : []),
    ...describeChanges(fields),
  ];
  const minor = [
    ...(isReordered ? ["called in another order"] : []),
    ...(reworded ? ["worded differently"] : []),
    ...(generated.length > 0 ? [`${describeChanges(generated).join("; ")} (probably generated)`] : []),
  ];
  const weight: Row["weight"] = major.length > 0 ? "major" : minor.length > 0 ? "minor" : "same";
  const note = (weight === "major" ? major : minor).join("; ") || "the same";
  const figuresNamed = figures?.filter((some) => some.some((figure) => concerns.names(figure))).length ?? 0;
  const relevance = Math.max(figuresNamed, fields[0] ? concerns.relevanceOf(fields[0]) : 0);
  return { weight, note, checked: checked || phrases.length > 0, relevance, fields, generated, reworded, figures };
}

export function textOf(entry: Entry | undefined): string {
  return entry && "text" in entry ? entry.text : "";
}

/** What an entry holds beside its words. How a call was seen, and who wrote a caller's line, are left out. */
function dataOf(entry: Entry): JsonObject {
  const data = (fields: object) =>
    Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));
  switch (entry.role) {
    case "tool":
      return data({ arguments: entry.arguments, result: entry.result, error: entry.error });
    case "agent": {
      const { interrupted, buttons, cards, sources } = entry;
      return data({ interrupted, buttons, cards, sources });
    }
    case "caller": {
      const { input, dtmf, attachments, silence_seconds } = entry;
      return data({ input, dtmf, attachments, silence_seconds });
    }
    case "state": {
      const { role: _role, turn: _turn, ...state } = entry;
      return data(state);
    }
  }
}

/** An entry in few words. A call's arguments and its result each get `bytes`, so that neither pushes the other out. */
export function outlineOf(entry: Entry, bytes: number): string {
  if (entry.role !== "tool") return clipBytes(describeEntry(entry), 2 * bytes);
  const { name, arguments: given, result, error } = entry;
  const brief = (value: Json | undefined) => clipBytes(JSON.stringify(asData(value) ?? null), bytes);
  const call = `${name}(${brief(given)})`;
  if (error !== undefined) return `${call} → error: ${clipBytes(error, bytes)}`;
  return result === undefined ? call : `${call} → ${brief(result)}`;
}

/** A field's name for a reader. An argument goes by its own. */
export function fieldName({ path }: FieldChange): string {
  return pathText(path[0] === "arguments" && typeof path[1] === "string" ? path.slice(1) : path);
}

function describeChanges(changes: FieldChange[]): string[] {
  const more = changes.length - FIELDS_NAMED;
  return [...changes.slice(0, FIELDS_NAMED).map(describeChange), ...(more > 0 ? [plural(more, "more field")] : [])];
}

function describeChange(change: FieldChange): string {
  const { before, after } = change;
  const name = clipBytes(fieldName(change), 2 * VALUE_BYTES);
  const [old, now] = briefValues(change);
  if (after === undefined) return `${name} is missing`;
  return before === undefined ? `${name} is new: ${now}` : `${name} is ${now}, not ${old}`;
}

/** Both values in a few characters. Long strings are shown from their first changed word. */
export function briefValues({ before, after }: FieldChange, bytes = VALUE_BYTES): Sides<string> {
  const brief = (value: Json | undefined) => (value === undefined ? "" : clipBytes(JSON.stringify(value), bytes));
  if (typeof before !== "string" || typeof after !== "string" || Math.max(before.length, after.length) < bytes)
    return [brief(before), brief(after)];
  const texts: Sides<string> = [before, after];
  const fromChange = markWords(texts, changedFigures(withoutGenerated(texts))).map((passages) => {
    const [first, ...rest] = passages;
    const lead = first && !first.changed ? first.text.replace(/^.{2,}(.{20})$/su, "…$1") : (first?.text ?? "");
    return brief(lead + rest.map(({ text }) => text).join(""));
  });
  return fromChange as Sides<string>;
}

/** Such as "2 and 70". With only commas, "says 2, 70, not 24" would be hard to read. */
function listed(figures: string[]): string {
  return figures.length === 2 ? figures.join(" and ") : someOf(figures, 2);
}
