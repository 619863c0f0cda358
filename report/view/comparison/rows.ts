// Says how each call or message differs from its counterpart, and whether that is more than chance and wording.
import type { Entry } from "../../../core/types/transcript.ts";
import type { Json, JsonObject } from "../../../core/util/json.ts";
import { describeEntry } from "../../conversation.ts";
import { clipBytes, plural, someOf } from "../../text.ts";
import type { Match } from "./align.ts";
import { asData, type FieldChange, fieldChanges, pathText } from "./fields.ts";
import { GeneratedIds, withoutGenerated } from "./generated.ts";
import { changedFigures, markWords, mentions, type Sides } from "./words.ts";

/** One call, message or change of state, in both conversations. Its texts may come from an agent. */
export interface Row extends Match {
  role: Entry["role"];
  /** For a call: the tool's name. */
  tool?: string;
  /** `minor` is other words, other generated ids and times, or a turn that the later conversation never came to. */
  weight: "same" | "minor" | "major";
  /** What differs, such as "count is 20, not 2". It describes the later conversation. */
  note: string;
  /** The fields that differ, apart from a message's words. */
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

/** `checked` is all that the failed checks say. What it names is never taken for chance. */
export function rowsOf(matches: Match[], checked: string): Row[] {
  const ids = new GeneratedIds(checked);
  const lastTurn = matches.findLast(({ after }) => after)?.turn ?? 0;
  return matches.map((match) => {
    const { before, after, turn } = match;
    const entry = (after ?? before) as Entry;
    const tool = entry.role === "tool" ? entry.name : undefined;
    const row = { ...match, role: entry.role, tool, fields: [], generated: [], reworded: false };
    const isChecked = tool !== undefined && mentions(checked, tool);
    const found =
      before && after
        ? differences(match, [before, after], ids, isChecked)
        : absence(match, turn > lastTurn && !isChecked);
    return { ...row, ...found };
  });
}

function absence({ before, after }: Match, isAfterTheEnd: boolean): Pick<Row, "weight" | "note" | "unreached"> {
  if (isAfterTheEnd) return { weight: "minor", note: "not reached", unreached: true };
  const { role } = (after ?? before) as Entry;
  if (role === "tool") return { weight: "major", note: after ? "an extra call" : "not called" };
  if (role === "state") return { weight: "major", note: after ? "an extra change" : "not reported" };
  // A caller who takes more or fewer turns is no fault of the agent's.
  return { weight: role === "caller" ? "minor" : "major", note: after ? "an extra message" : "no message" };
}

function differences({ moved }: Match, [before, after]: Sides<Entry>, ids: GeneratedIds, isChecked: boolean) {
  const all = fieldChanges(dataOf(before), dataOf(after));
  const { generated = [], fields = [] } = Object.groupBy(all, (change) =>
    ids.explains(change) ? "generated" : "fields",
  );
  const texts: Sides<string> = [textOf(before), textOf(after)];
  const reworded = texts[0] !== texts[1];
  const figures = reworded ? changedFigures(ids.without(texts)) : undefined;
  // Calls that a model makes together come in any order.
  const isReordered = moved && before.turn === after.turn;
  const major = [
    ...(moved && !isReordered ? [`called on turn ${after.turn}, not on turn ${before.turn}`] : []),
    ...(isReordered && isChecked ? ["called in another order"] : []),
    ...(figures ? [`says ${someOf(figures[1], 3)}, not ${someOf(figures[0], 3)}`] : []),
    ...fields.slice(0, FIELDS_NAMED).map(describeChange),
    ...(fields.length > FIELDS_NAMED ? [plural(fields.length - FIELDS_NAMED, "more field")] : []),
  ];
  const minor = [
    ...(isReordered ? ["called in another order"] : []),
    ...(reworded ? ["worded differently"] : []),
    ...(generated.length > 0 && !reworded
      ? [`the same, apart from ${someOf(generated.map(shortName), FIELDS_NAMED)}`]
      : []),
  ];
  const weight: Row["weight"] = major.length > 0 ? "major" : minor.length > 0 ? "minor" : "same";
  const note = (weight === "major" ? major : minor).join("; ") || "the same";
  return { weight, note, fields, generated, reworded, figures };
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

function shortName(change: FieldChange): string {
  return clipBytes(fieldName(change), 2 * VALUE_BYTES);
}

function describeChange(change: FieldChange): string {
  const { before, after } = change;
  const name = shortName(change);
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
  const fromChange = markWords(texts, changedFigures([withoutGenerated(before), withoutGenerated(after)])).map(
    (passages) => {
      const [first, ...rest] = passages;
      const lead = first && !first.changed ? first.text.replace(/^.{2,}(.{20})$/su, "…$1") : (first?.text ?? "");
      return brief(lead + rest.map(({ text }) => text).join(""));
    },
  );
  return fromChange as Sides<string>;
}
