import { matches } from "../match/index.ts";
import { canonicalJson, isObject, type Json, own } from "../util/json.ts";
import { fillText, fillValue, lookUp, type Scope } from "../util/templates.ts";
import type { CodeMock, LiveTarget, Mock, MockCondition, MockStore, SharedMock } from "./mock.ts";

/** What a mock can know of the tool call that it answers, and of the trial so far. */
export interface MockCallContext {
  arguments: Json;
  /** The scenario's variables. */
  scope: Scope;
  store: MockStore;
  hasSucceeded(tool: string): boolean;
  /** Counts a visit to this path in the mock, and returns the number of earlier visits. */
  visit(path: string): number;
  /** Returns a random number in [0, 1). The same path and visit always give the same number. */
  draw(path: string, visit: number): number;
}

/** `unmatched` means that nothing fitted the call, and names what was searched, such as "case" or "record". */
type Outcome = { result: Json } | { error: string } | { live: LiveTarget } | { run: CodeMock } | { unmatched: string };

export interface MockAnswer {
  outcome: Outcome;
  delayMs: number;
  shared?: string;
}

/** Works out a mock's answer to one call. `path` identifies the mock, so that each nested one counts its own visits. */
export function evaluateMock(mock: Mock, context: MockCallContext, path: string): MockAnswer {
  const next = stepInto(mock, context, path);
  const answer: MockAnswer =
    "inner" in next ? evaluateMock(next.inner, context, `${path}/${next.key}`) : { outcome: next, delayMs: 0 };
  return { ...answer, delayMs: answer.delayMs + (mock.delayMs ?? 0), shared: answer.shared ?? mock.shared };
}

/** Returns the outcome of this mock, or the nested mock that decides it. */
function stepInto(mock: Mock, context: MockCallContext, path: string): Outcome | { inner: Mock; key: number } {
  const pick = (mocks: Mock[], key: number, unmatched: string) => {
    const inner = mocks[key];
    return inner ? { inner, key } : { unmatched };
  };
  const { sequence, cases, auto, lookup } = mock;
  if (sequence) return pick(sequence, Math.min(context.visit(path), sequence.length - 1), "answer");
  if (cases) {
    const first = cases.findIndex((item) => conditionHolds(item, context));
    return pick(cases, first, "case");
  }
  if (auto) return pick(auto, drawSharedMock(auto, context, path), "shared mock");
  if (lookup) {
    const record = findRecord(fromStore(context.store.files, lookup.file), lookup.by, context.arguments);
    if (record) return { result: record };
    return lookup.otherwise ? { inner: lookup.otherwise, key: 0 } : { unmatched: "record" };
  }
  if (mock.live !== undefined) return { live: fromStore(context.store.live, mock.live) };
  if (mock.run) return { run: mock.run };
  if (mock.file !== undefined) return { result: fromStore(context.store.files, mock.file) };
  const scope = { ...context.scope, values: { ...context.scope.values, args: context.arguments } };
  if (mock.error !== undefined) return { error: fillText(mock.error, scope) };
  return { result: fillValue(mock.returns ?? null, scope) };
}

function fromStore<T>(store: Record<string, T>, key: string): T {
  const found = own(store, key);
  if (found === undefined) throw new Error(`the plan has no mock data "${key}"`);
  return found;
}

function conditionHolds({ when, after }: MockCondition, context: MockCallContext): boolean {
  if (after !== undefined && !context.hasSucceeded(after)) return false;
  return when === undefined || matches(fillValue(when, context.scope), context.arguments);
}

/**
 * Returns the index of the shared mock that answers, or -1. Mocks with a condition win over those without, then the
 * highest priority wins, and a tie is drawn by weight.
 */
function drawSharedMock(candidates: SharedMock[], context: MockCallContext, path: string): number {
  const applicable = candidates.filter((candidate) => conditionHolds(candidate, context));
  const conditional = applicable.filter(({ when, after }) => when !== undefined || after !== undefined);
  const eligible = conditional.length > 0 ? conditional : applicable;
  const highest = Math.max(...eligible.map(({ priority }) => priority));
  const pool = eligible.filter(({ priority }) => priority === highest);
  let remaining = context.draw(path, context.visit(path)) * pool.reduce((sum, { weight }) => sum + weight, 0);
  for (const candidate of pool) {
    remaining -= candidate.weight;
    if (remaining < 0 || candidate === pool.at(-1)) return candidates.indexOf(candidate);
  }
  return -1;
}

/** Returns the records of a lookup table, which is a list or a map. */
export function recordsOf(table: Json): Json[] {
  return Array.isArray(table) ? table : isObject(table) ? Object.values(table) : [table];
}

/** Reads a field, such as `address.zip`, of a record or of a call's arguments. */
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
