// Lines up two conversations, so that each call and message stands beside its counterpart.
import { diffArrays } from "diff";
import {
  type AgentEntry,
  type Entry,
  entriesOf,
  isOnlyThinking,
  type ToolEntry,
} from "../../../core/types/transcript.ts";
import { canonicalJson, isObject } from "../../../core/util/json.ts";

/** An entry of either conversation, or one of each. */
export interface Match {
  /** The turn of the later conversation at which it is shown. */
  turn: number;
  before?: Entry;
  after?: Entry;
  /** Set for a call that both made, at different points. It is shown where the later conversation made it. */
  moved?: true;
  /** Set where the earlier conversation made a call that the later one made on another turn: that turn. */
  movedTo?: number;
}

/** The work is limited in steps and not in time, so that a result always gives the same report. */
const MAX_EDITS = 400;
const MAX_CANDIDATES = 50;

/** What two entries must share to be counterparts. An entry without a key is left for the next rule. */
type Rule = (entry: Entry) => unknown;

export function align(earlier: Entry[], later: Entry[]): Match[] {
  const [before, after] = [withWholeAnswers(earlier), withWholeAnswers(later)];
  const partners = pairCalls(entriesOf(before, "tool"), entriesOf(after, "tool"));
  const matches = alignBy(before, after, [
    // A script says the same on the same turn, whatever the agent does. A simulated caller does not, so calls come next.
    (entry) => (entry.role === "caller" ? `${entry.turn} ${entry.text}` : undefined),
    (entry) => (entry.role === "tool" ? (partners.get(entry) ?? entry) : undefined),
    (entry) => (entry.role === "tool" ? undefined : entry.role),
  ]);
  // A call that moved within its turn needs no second row.
  return withTurns(joinMovedCalls(matches, partners)).filter(
    ({ turn, before, movedTo }) => movedTo === undefined || (movedTo !== turn && movedTo !== before?.turn),
  );
}

/** Joins each turn's messages into its last one, since an agent may split the same answer differently each time. */
function withWholeAnswers(transcript: Entry[]): Entry[] {
  const spoken = transcript.filter((entry) => !isOnlyThinking(entry));
  const byTurn = Map.groupBy(entriesOf(spoken, "agent"), ({ turn }) => turn);
  return spoken.flatMap((entry): Entry[] => {
    if (entry.role !== "agent") return [entry];
    const messages = byTurn.get(entry.turn) as AgentEntry[];
    if (entry !== messages.at(-1)) return [];
    const whole: AgentEntry = {
      role: "agent",
      turn: entry.turn,
      text: messages.flatMap(({ text }) => text || []).join("\n"),
      interrupted: messages.find(({ interrupted }) => interrupted)?.interrupted,
      buttons: messages.flatMap(({ buttons = [] }) => buttons),
      cards: messages.flatMap(({ cards = [] }) => cards),
      sources: messages.flatMap(({ sources = [] }) => sources),
    };
    return [whole];
  });
}

/** Gives each later call the earlier call of the same tool that is most like it, wherever that was made. */
function pairCalls(before: ToolEntry[], after: ToolEntry[]): Map<Entry, Entry> {
  const byName = (calls: ToolEntry[]) =>
    Map.groupBy(
      calls.map((call) => ({ call, fields: argumentsOf(call) })),
      ({ call }) => call.name,
    );
  const earlier = byName(before);
  const candidates = [...byName(after)].flatMap(([name, calls]) =>
    calls.flatMap(({ call, fields }, position) => {
      const start = Math.max(0, position - MAX_CANDIDATES);
      return (earlier.get(name) ?? []).slice(start, position + MAX_CANDIDATES).map((other) => ({
        call,
        other: other.call,
        unlike: fields.size + other.fields.size - 2 * [...fields].filter((field) => other.fields.has(field)).length,
        distance: Math.abs(call.turn - other.call.turn),
      }));
    }),
  );
  const partners = new Map<Entry, Entry>();
  const taken = new Set<Entry>();
  for (const { call, other } of candidates.sort((a, b) => a.unlike - b.unlike || a.distance - b.distance)) {
    if (partners.has(call) || taken.has(other)) continue;
    partners.set(call, other);
    taken.add(other);
  }
  return partners;
}

function argumentsOf({ arguments: given }: ToolEntry): Set<string> {
  return new Set((isObject(given) ? Object.entries(given) : [given]).map(canonicalJson));
}

type Pair = Omit<Match, "turn">;

/** Matches what it can by the first rule, keeping the order, and what lies between those matches by the other rules. */
function alignBy(before: Entry[], after: Entry[], [rule, ...others]: Rule[]): Pair[] {
  if (!rule || before.length === 0 || after.length === 0)
    return [...before.map((entry) => ({ before: entry })), ...after.map((entry) => ({ after: entry }))];
  const pairs: Pair[] = [];
  let [from, to] = [0, 0];
  for (const [left, right] of commonPositions(before.map(rule), after.map(rule))) {
    pairs.push(...alignBy(before.slice(from, left), after.slice(to, right), others));
    pairs.push({ before: before[left], after: after[right] });
    [from, to] = [left + 1, right + 1];
  }
  return [...pairs, ...alignBy(before.slice(from), after.slice(to), others)];
}

/** The positions of a longest sequence of keys that two lists share. Undefined matches nothing. */
export function commonPositions(before: unknown[], after: unknown[]): [before: number, after: number][] {
  // Keys that only one list has cannot match, and leaving them out keeps two very different lists within the limit.
  const shared = (keys: unknown[], others: Set<unknown>) =>
    keys.flatMap((key, position) => (key !== undefined && others.has(key) ? [{ key, position }] : []));
  const [left, right] = [shared(before, new Set(after)), shared(after, new Set(before))];
  const changes = diffArrays(left, right, { comparator: (a, b) => a.key === b.key, maxEditLength: MAX_EDITS }) ?? [];
  let next = 0;
  return changes.flatMap(({ added, removed, value }) => {
    if (removed) next += value.length;
    if (added || removed) return [];
    return value.map(({ position }): [number, number] => [left[next++]?.position as number, position]);
  });
}

function joinMovedCalls(pairs: Pair[], partners: Map<Entry, Entry>): Pair[] {
  const laterTurns = new Map([...partners].map(([after, before]) => [before, after.turn]));
  return pairs.map((pair) => {
    if (!pair.after) return { ...pair, movedTo: laterTurns.get(pair.before as Entry) };
    const partner = pair.before ? undefined : partners.get(pair.after);
    return partner ? { before: partner, after: pair.after, moved: true } : pair;
  });
}

/** What only the earlier conversation has is shown at the turn where it would have been in the later one. */
function withTurns(pairs: Pair[]): Match[] {
  let [shift, latest] = [0, 0];
  const matches = pairs.map((pair) => {
    const { before, after, moved } = pair;
    if (before && after && !moved) shift = after.turn - before.turn;
    latest = after?.turn ?? Math.max(latest, (before as Entry).turn + shift);
    return { ...pair, turn: latest };
  });
  let next = Number.POSITIVE_INFINITY;
  for (const match of matches.toReversed()) next = match.turn = Math.min(match.turn, next);
  return matches;
}
