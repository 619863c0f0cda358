import { matches } from "../match/index.ts";
import { canonicalJson, isObject, type Json, own } from "../util/json.ts";
import { fillText, fillValue, lookUp, type Scope } from "../util/templates.ts";
import type { Candidate, Condition, LiveTarget, Mock, MockStore } from "./mock.ts";

export interface Situation {
  arguments: Json;
  /** The scenario's variables. */
  scope: Scope;
  store: MockStore;
  hasSucceeded(tool: string): boolean;
  /** Counts a visit to this place in the mock, and tells how many came before it. */
  visit(place: string): number;
  /** From 0 up to 1, and the same whenever this place and visit come again. */
  draw(place: string, visit: number): number;
}

/** `unmatched` names the kind of thing of which none fitted the call. */
type Outcome = { result: Json } | { error: string } | { live: LiveTarget } | { unmatched: string };

export interface Choice {
  outcome: Outcome;
  delayMs: number;
  shared?: string;
}

/** Follows a mock down to its answer for one call. `place` tells its nested parts apart. */
export function choose(mock: Mock, situation: Situation, place: string): Choice {
  const next = stepInto(mock, situation, place);
  const choice: Choice =
    "inner" in next ? choose(next.inner, situation, `${place}/${next.key}`) : { outcome: next, delayMs: 0 };
  return { ...choice, delayMs: choice.delayMs + (mock.delayMs ?? 0), shared: choice.shared ?? mock.shared };
}

function stepInto(mock: Mock, situation: Situation, place: string): Outcome | { inner: Mock; key: number } {
  const among = (mocks: Mock[], key: number, unmatched: string) => {
    const inner = mocks[key];
    return inner ? { inner, key } : { unmatched };
  };
  const { sequence, cases, auto, lookup } = mock;
  if (sequence) return among(sequence, Math.min(situation.visit(place), sequence.length - 1), "answer");
  if (cases) {
    const first = cases.findIndex((item) => holds(item, situation));
    return among(cases, first, "case");
  }
  if (auto) return among(auto, drawn(auto, situation, place), "shared mock");
  if (lookup) {
    const record = findRecord(stored(situation.store.files, lookup.file), lookup.by, situation.arguments);
    if (record) return { result: record };
    return lookup.otherwise ? { inner: lookup.otherwise, key: 0 } : { unmatched: "record" };
  }
  if (mock.live !== undefined) return { live: stored(situation.store.live, mock.live) };
  if (mock.file !== undefined) return { result: stored(situation.store.files, mock.file) };
  const scope = { ...situation.scope, values: { ...situation.scope.values, args: situation.arguments } };
  if (mock.error !== undefined) return { error: fillText(mock.error, scope) };
  return { result: fillValue(mock.returns ?? null, scope) };
}

function stored<T>(shelf: Record<string, T>, key: string): T {
  const found = own(shelf, key);
  if (found === undefined) throw new Error(`the plan has no mock data "${key}"`);
  return found;
}

function holds({ when, after }: Condition, situation: Situation): boolean {
  if (after !== undefined && !situation.hasSucceeded(after)) return false;
  return when === undefined || matches(fillValue(when, situation.scope), situation.arguments);
}

/** The index of the candidate that answers, or -1. */
function drawn(candidates: Candidate[], situation: Situation, place: string): number {
  const fitting = candidates.filter((candidate) => holds(candidate, situation));
  const specific = fitting.filter(({ when, after }) => when !== undefined || after !== undefined);
  const eligible = specific.length > 0 ? specific : fitting;
  const highest = Math.max(...eligible.map(({ priority }) => priority));
  const pool = eligible.filter(({ priority }) => priority === highest);
  let left = situation.draw(place, situation.visit(place)) * pool.reduce((sum, { weight }) => sum + weight, 0);
  for (const candidate of pool) {
    left -= candidate.weight;
    if (left < 0 || candidate === pool.at(-1)) return candidates.indexOf(candidate);
  }
  return -1;
}

export function recordsOf(table: Json): Json[] {
  return Array.isArray(table) ? table : isObject(table) ? Object.values(table) : [table];
}

export function fieldOf(data: Json, name: string): Json | undefined {
  return isObject(data) ? lookUp({ values: data }, name) : undefined;
}

function findRecord(table: Json, by: string[], args: Json): Json | undefined {
  if (by.some((name) => fieldOf(args, name) === undefined)) return undefined;
  const keyOf = (data: Json) =>
    by
      .map((name) => canonicalJson(fieldOf(data, name)))
      .join("\n")
      .normalize();
  const wanted = keyOf(args);
  return recordsOf(table).find((record) => keyOf(record) === wanted);
}
