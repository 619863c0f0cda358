// The public library. Every name here is a promise to users.
export type { Diagnostic } from "../core/types/diagnostic.ts";
export type { Failure, RunResult, ScenarioResult } from "../core/types/run.ts";
export type { TrialResult } from "../core/types/trial.ts";
export type {
  AgentFunction,
  Answer,
  CheckFunction,
  CheckResult,
  Conversation,
  MockContext,
  MockFunction,
  ToolCall,
  Turn,
} from "../core/types/user-code.ts";
export { grade, run } from "./library/api.ts";
export { TablereadError } from "./library/error.ts";
export type { Agent, Assertion, Scenario } from "./library/keys.ts";
export type { ChatMessage, GradeOptions, GradeResult, RunOptions } from "./library/types.ts";
