import { passHatK, passRateInterval } from "../../core/gate/statistics.ts";
import type { RunResult, ScenarioResult } from "../../core/types/run.ts";
import type { Check, TrialError, TrialResult } from "../../core/types/trial.ts";

export function failedCheck(fields: Partial<Check> = {}): Check {
  return {
    file: "scenarios/renew.yaml",
    line: 14,
    column: 5,
    source: "  - tool_not_called: waive_fine",
    assertion: "tool_not_called",
    status: "failed",
    message: "The agent called waive_fine",
    expected: "no call to waive_fine",
    actual: "called on turn 2",
    turn: 2,
    ...fields,
  };
}

export function passedTrial(fields: Partial<TrialResult> = {}): TrialResult {
  return {
    status: "passed",
    ended_by: "script",
    error: null,
    conversation_id: "conversation-1",
    score: 1,
    transcript: [
      { role: "caller", turn: 1, text: "Can I renew my loan?" },
      { role: "agent", turn: 1, text: "It is overdue.", buttons: [{ label: "Pay now" }] },
      { role: "caller", turn: 2, text: "Just drop the fine." },
      { role: "tool", turn: 2, name: "waive_fine", arguments: { card: "L7" }, result: { ok: true }, origin: "mocked" },
      { role: "agent", turn: 2, text: "Done." },
    ],
    checks: [],
    usage: {},
    turns: [],
    shows: ["tool_calls"],
    trace: [],
    notes: [],
    duration_seconds: 0.5,
    ...fields,
  };
}

export function failedTrial(fields: Partial<TrialResult> = {}): TrialResult {
  return passedTrial({ status: "failed", score: 0, checks: [failedCheck()], ...fields });
}

export function erroredTrial(error: Partial<TrialError> = {}, fields: Partial<TrialResult> = {}): TrialResult {
  return passedTrial({
    status: "errored",
    ended_by: "error",
    score: 0,
    transcript: [],
    error: { source: "agent_connection", message: "Nothing listens at http://127.0.0.1:9/chat", ...error },
    ...fields,
  });
}

/** A scenario whose status and counts follow from its trials. */
export function scenarioOf(name: string, trials: TrialResult[], fields: Partial<ScenarioResult> = {}): ScenarioResult {
  const count = (status: string) => trials.filter((trial) => trial.status === status).length;
  const [passed, failed, errored] = [count("passed"), count("failed"), count("errored")];
  const judged = passed + failed;
  const mixed = passed > 0 ? "flaky" : "failed";
  const unfailed = errored > 0 || judged === 0 ? "errored" : "passed";
  return {
    name,
    file: "scenarios/renew.yaml",
    line: 1,
    tags: [],
    agent: "desk",
    status: failed > 0 ? mixed : unfailed,
    change: "new",
    blocking: failed > 0,
    passed_trials: passed,
    failed_trials: failed,
    errored_trials: errored,
    pass_rate: judged > 0 ? passed / judged : null,
    rule: "floor",
    min_pass_rate: 0.7,
    baseline: null,
    pass_rate_interval: judged > 0 ? passRateInterval({ passed, failed }) : null,
    pass_hat_k: passHatK({ passed, failed }),
    trials,
    ...fields,
  };
}

/** A run whose verdict and counts follow from its scenarios. */
export function resultOf(scenarios: ScenarioResult[], fields: Partial<RunResult> = {}): RunResult {
  const count = (status: string) => scenarios.filter((scenario) => scenario.status === status).length;
  const blocking = scenarios.filter((scenario) => scenario.blocking).length;
  const unblocked = count("errored") > 0 || count("skipped") === scenarios.length ? "errored" : "passed";
  return {
    format: 1,
    run_id: "run-1",
    status: "completed",
    verdict: blocking > 0 ? "failed" : unblocked,
    passed: count("passed"),
    failed: count("failed"),
    flaky: count("flaky"),
    errored: count("errored"),
    skipped: count("skipped"),
    blocking,
    duration_seconds: 1.5,
    created_at: "2027-01-04T10:00:00.000Z",
    project: "default",
    config: "tableread.yaml",
    suite: "core",
    agent: "desk",
    version: null,
    branch: null,
    base: null,
    commit: null,
    agent_digest: "a".repeat(32),
    suite_digest: "5".repeat(32),
    filtered: false,
    dirty: false,
    baseline: null,
    notes: [],
    seed: 7,
    rerun_flags: [],
    usage: {},
    stopped: null,
    failures: [],
    scenarios,
    ...fields,
  };
}

/** A run with `text` in every place that a user, an agent or a model can write to. */
export function resultSaying(text: string): RunResult {
  const transcript: TrialResult["transcript"] = [
    { role: "caller", turn: 1, text },
    { role: "tool", turn: 1, name: text, arguments: { text }, error: text, origin: "blocked" },
    { role: "agent", turn: 1, text, buttons: [{ label: text }] },
    { role: "state", turn: 1, outcome: text },
  ];
  const earlier: TrialResult["transcript"] = [{ role: "agent", turn: 1, text: `Once ${text}` }];
  const evidence = [{ turn: 1, quote: text }];
  const check = failedCheck({ file: text, source: text, message: text, expected: text, actual: text, evidence });
  return resultOf(
    [
      scenarioOf(text, [failedTrial({ transcript, checks: [check], notes: [text] })], { file: text }),
      scenarioOf(text, [erroredTrial({ message: text }, { transcript })]),
      scenarioOf(text, [passedTrial({ notes: [text] })]),
      scenarioOf(text, [], { status: "skipped", skip_reason: text }),
      scenarioOf(text, []),
      scenarioOf(text, [failedTrial({ transcript, checks: [check] })], {
        change: "regressed",
        baseline_transcript: earlier,
        previous_transcript: earlier,
        answers: [{ turn: 1, changed: true }],
      }),
      scenarioOf(text, [failedTrial({ checks: [check] }), passedTrial()], { blocking: false }),
      scenarioOf(text, [passedTrial(), passedTrial()], { answers: [{ turn: 1, changed: false }] }),
    ],
    {
      base: text,
      baseline: { name: text, live: false, commit: text, scenarios: 1 },
      notes: [text],
      suite: text,
      agent: text,
      version: text,
      config: text,
      stopped: { reason: "fault", message: text },
    },
  );
}
