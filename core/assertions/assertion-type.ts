import type * as z from "zod";
import type { Json } from "../json.ts";
import type { Criterion } from "../judge/criterion.ts";
import type { Span } from "../result/diagnostic.ts";
import type { Entry, ToolEntry } from "../result/transcript.ts";
import type { Ending, Observable, TurnRecord } from "../result/trial.ts";

export interface Assertion {
  /** As the user spelled it. */
  name: string;
  value: Json;
  at: Span;
}

/** What assertions are graded on: a whole trial or, for an `expect`, one step's turns. */
export interface Observed {
  transcript: Entry[];
  turns: TurnRecord[];
  shows: Observable[];
  endedBy: Ending;
  /** The agent answers a phone line, which has no fields to report anything in. */
  onPhone?: boolean;
}

/** How an assertion failed. */
export interface Miss {
  /** A headline that is understandable alone. */
  message: string;
  expected: string;
  actual: string;
  turn?: number;
}

export interface NamedTool {
  name: string;
  with?: Json;
  /** Where the call is written inside the assertion's value, unless it is the whole of it. */
  path?: (string | number)[];
}

export interface AssertionType<Value = unknown> {
  name: string;
  /** A shorter spelling, for `expect` only. */
  stepName?: string;
  description: string;
  /** Its output must be plain JSON, since it is stored and comes back as `value`. */
  schema: z.ZodType<Value>;
  /** What the connection must be known to show. */
  needs?: Observable;
  /** The same, where finding nothing is enough to fail but not to pass. */
  needsToPass?: Observable;
  /** Why there is nothing to hold the assertion against, if there is not. */
  unmeasured?(observed: Observed): string | undefined;
  /** Returns nothing when the assertion holds. Absent where the judge decides. */
  check?(value: Value, observed: Observed): Miss | undefined;
  criteria?(value: Value): Criterion[];
  toolsNamed?(value: Value): NamedTool[];
  /** Whether making this call at all breaks the assertion. */
  forbids?(value: Value, call: ToolEntry): boolean;
  /** Whether this part of an answer breaks the assertion, whatever follows. */
  forbidsAnswer?(value: Value, entry: Entry): boolean;
}

/** Infers the value's type from the schema. */
export function defineAssertion<Value>(type: AssertionType<Value>): AssertionType<Value> {
  return type;
}
