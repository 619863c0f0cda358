// The one place that translates between the code's names and the names in a Run's stored data. Released versions wrote
// the stored names, so changing one loses data unless a migration comes with it.
//
// A few SQL names differ from the code's too, and each appears only in the queries of the file that owns its table:
// `scenarios.head` is a ScenarioInfo, `scenarios.memory` a ScenarioHistory, `runners.silences` counts missed checks,
// `admitted` holds the active runs, `runs.learned` says that a run has updated the baselines, and `answers.line` is
// a history key.

/** Whether a trial plays the agent under test or a live baseline. */
export type Side = "candidate" | "baseline";

/** The replay of a record is queued and counted as a trial is, on a side of its own so that it is never a sample. */
export type QueuedSide = Side | "replay";

/** The values of the `side` columns. Results and progress events use the same spelling. */
export const STORED_SIDES = { candidate: "here", baseline: "baseline", replay: "replay" } as const;

export function sideFromStored(stored: string): QueuedSide {
  return stored === STORED_SIDES.candidate ? "candidate" : (stored as QueuedSide);
}

/** The keys of the documents whose stored name is not the code's. */
export const DOCUMENT_KEYS = {
  runContext: "sealed",
  crashCounts: "losses",
  storedTrials: (scenario: number) => `takes:${scenario}`,
};

/** For each stored type, its properties that are stored under another name. */
const STORED_PROPERTIES = {
  RunRecord: { contextId: "mark", policy: "market", maxCalls: "mostCalls" },
  ScenarioInfo: { confirmedFailure: "convicted" },
  StoredTrials: { candidate: STORED_SIDES.candidate },
};

type StoredType = keyof typeof STORED_PROPERTIES;

/** A value with the property names under which it is stored. */
export function toStored(type: StoredType, value: object): object {
  return renamed(value, new Map(Object.entries(STORED_PROPERTIES[type])));
}

/** A stored value with the code's property names. */
export function fromStored<T>(type: StoredType, stored: object): T {
  return renamed(stored, new Map(Object.entries(STORED_PROPERTIES[type]).map(([name, old]) => [old, name]))) as T;
}

function renamed(value: object, names: Map<string, string>): object {
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [names.get(name) ?? name, item]));
}
