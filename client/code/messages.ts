// What the client and a process that runs the user's code send each other.
import type { CheckRequest, MockRequest, TurnRequest } from "../../core/net/code-protocol.ts";
import type { Json } from "../../core/util/json.ts";

export type Task =
  | { type: "load" }
  | { type: "check"; request: CheckRequest }
  | { type: "mock"; request: MockRequest }
  | { type: "turn"; request: TurnRequest };

/** An export of a file. `file` is relative to the repository's root. */
export interface Target {
  file: string;
  name: string;
}

export type ToolAnswer = { result: Json } | { error: string };

export type ToChild =
  (Task & { id: number; target: Target }) | { type: "tool_answer"; call: number; answer: ToolAnswer };

export type FromChild =
  | { type: "ready" }
  /** `isTainted` is set if the task's code threw outside its own call, and so may still be running. */
  | { type: "done"; id: number; response: object; isTainted?: boolean }
  | { type: "tool_call"; id: number; call: number; name: string; body: string }
  /** Code threw after its task was over. `failedCheck` is set if that was an assertion that a check may have missed. */
  | { type: "late_error"; failedCheck?: string };
