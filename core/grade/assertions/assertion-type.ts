import type * as z from "zod";
import type { Conversation } from "../../types/conversation.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { Entry, ToolEntry } from "../../types/transcript.ts";
import type { Capability } from "../../types/trial.ts";
import type { Json } from "../../util/json.ts";
import type { Criterion } from "../judge/criterion.ts";

export interface Assertion {
  /** As the user spelled it. */
  name: string;
  value: Json;
  at: Span;
}

/** What an assertion looks at: a whole conversation or, for an `expect`, the turns of one step. */
export type Evidence = Pick<Conversation, "transcript" | "turns" | "capabilities" | "endedBy" | "onPhone">;

/** How an assertion failed. */
export interface Mismatch {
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
  needs?: Capability;
  /** The same, where finding nothing is enough to fail but not to pass. */
  needsToPass?: Capability;
  /** Why there is nothing to hold the assertion against, if there is not. */
  unmeasured?(observed: Evidence): string | undefined;
  /** Returns nothing when the assertion holds. Absent where the judge decides. */
  check?(value: Value, observed: Evidence): Mismatch | undefined;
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
