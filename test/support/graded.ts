// Results whose checks the real assertions decided, from an agent that rewords every answer.
import { checkAssertion } from "../../core/grade/assertions/index.ts";
import { causeLine } from "../../report/view/cause-groups.ts";
import { reportView } from "../../report/view.ts";
import { failedTrial, resultOf, scenarioOf } from "./results.ts";
import { reword } from "./reword.ts";

export const PULL = { base: "main", baseline: { name: "main", live: false, commit: "a1b2c3d4e5", scenarios: 4 } };
const REGRESSED = { change: "regressed", rule: "baseline", baseline: { passed: 30, failed: 0, errored: 0 } };

export const call = (name, given = {}) => ({ role: "tool", name, arguments: given, origin: "reported" });
export const turn = (number, fact, ...calls) =>
  [{ role: "caller", text: `Question ${number}` }, ...calls, { role: "agent", text: reword(fact) }].map((entry) => ({
    ...entry,
    turn: number,
  }));

/** A trial as the real assertions grade it. `step` limits them to one turn, as an `expect` does. */
export function graded(assertions, transcript = turn(1, "Done."), { step, ms = 1 } = {}) {
  const evidence = {
    transcript: transcript.filter((entry) => step === undefined || entry.turn === step),
    turns: [{ turn: 1, last_ms: ms }],
    capabilities: ["tool_calls", "handoff"],
    endedBy: "script",
  };
  const checks = Object.entries(assertions).map(([name, value], line) => ({
    id: step === undefined ? name : `step-${step}/${name}`,
    ...checkAssertion({ name, value, at: { file: "a.yaml", line, column: 1, source: name } }, evidence),
  }));
  return failedTrial({ typed_notes: [], transcript, checks });
}
export const regressed = (name, trial, fields = {}) => scenarioOf(name, [trial].flat(), { ...REGRESSED, ...fields });
export const runOf = (...scenarios) => resultOf(scenarios, PULL);
export const linesOf = (...trials) =>
  reportView(runOf(...trials.map((one, at) => regressed(`s${at}`, one)))).causes.map(causeLine);
