import * as z from "zod";
import { rerunOptions, trySuggestion } from "../../authoring/suggest/apply.ts";
import { suggestForRun } from "../../authoring/suggest/index.ts";
import { compareRuns, compareVersions, versionPlans } from "../../client/runs/compare.ts";
import { listRuns, loadRun } from "../../client/runs/history.ts";
import { runSuite } from "../../client/runs/start.ts";
import { verifyAgent } from "../../client/runs/verify.ts";
import { ClientError } from "../../client/types.ts";
import type { RunResult, RunSummary } from "../../core/types/run.ts";
import { agentKeys, defineTool, runKey, runOptionsOf, selectionKeys, spendingKeys, trialsKey } from "./tool.ts";

const { version: _, ...allButVersion } = selectionKeys;

function overviewOf(run: RunSummary) {
  const { run_id, created_at, suite, version, status, verdict, passed, failed, flaky, errored, skipped, blocking } =
    run;
  return {
    run_id,
    created_at,
    suite,
    version,
    status,
    verdict,
    passed,
    failed,
    flaky,
    errored,
    skipped,
    blocking,
    unchanged: run.unchanged,
  };
}

/** A run without its transcripts. Scenarios that did not pass come first, because a long list is cut at its end. */
function summaryOf(run: RunResult) {
  const scenarios = run.scenarios.map(({ name, status, change, blocking, pass_rate, trials }) => {
    const error = trials.find((trial) => trial.error)?.error;
    return { name, status, change, blocking, pass_rate, error };
  });
  const isFine = ({ status }: { status: string }) => Number(status === "passed" || status === "unchanged");
  scenarios.sort((a, b) => isFine(a) - isFine(b));
  const { stopped, notes, usage, datasets, failures } = run;
  return { ...overviewOf(run), datasets, stopped, notes, usage, failures, scenarios };
}

function conversationsOf(run: RunResult, name: string) {
  const scenario = run.scenarios.find((one) => one.name === name);
  if (!scenario) throw new ClientError(`The run ${run.run_id} has no scenario "${name}".`);
  const trials = scenario.trials.map(({ status, ended_by, error, checks, transcript, notes }, index) => {
    return { trial: index + 1, status, ended_by, error, checks, transcript, notes };
  });
  trials.sort((a, b) => Number(a.status === "passed") - Number(b.status === "passed"));
  const { file, line, row, status } = scenario;
  return { run_id: run.run_id, name, file, line, row, status, trials };
}

/** The tools that start runs or read stored ones. */
export const runTools = [
  defineTool({
    name: "run",
    description: 'Plays scenarios against the agent. The first call only estimates, and gives a "confirm" token.',
    input: z.strictObject({
      ...selectionKeys,
      trials: trialsKey,
      fail_on_any: z.boolean().optional().describe("Any failed trial blocks, and no extra trials are played."),
      ...spendingKeys,
    }),
    call(args, { workspace, confirmed }) {
      const options = { ...runOptionsOf(workspace, args), failOnAny: args.fail_on_any };
      return confirmed(() => ({ runs: [options], start: (listener) => runSuite(options, listener).then(summaryOf) }));
    },
  }),
  defineTool({
    name: "results",
    description: "A stored run's verdict and failures, one scenario's conversations, or the latest runs.",
    readOnly: true,
    input: z.strictObject({
      run: runKey,
      scenario: z.string().optional().describe("Give this scenario's transcripts and checks."),
      latest: z.int().min(1).max(100).optional().describe("List this many runs instead, newest first."),
    }),
    async call({ run, scenario, latest }, { workspace }) {
      if (latest) return { runs: (await listRuns(workspace, { limit: latest })).map(overviewOf) };
      const result = await loadRun(workspace, run);
      return scenario === undefined ? summaryOf(result) : conversationsOf(result, scenario);
    },
  }),
  defineTool({
    name: "compare",
    description: 'Compares two stored runs. With "versions" it plays each, after a confirmation as for run.',
    input: z.strictObject({
      runs: z.array(z.string()).max(2).optional().describe("By default the last two."),
      versions: z
        .array(z.string())
        .min(1)
        .optional()
        .describe('Versions to play. "current" is the agent as it stands.'),
      ...allButVersion,
      trials: trialsKey,
      ...spendingKeys,
    }),
    call({ runs, versions, ...args }, { workspace, confirmed }) {
      if (versions ? runs : Object.keys(args).length > 0)
        throw new ClientError('Give either "runs" alone, or "versions" and what to play them on.');
      if (!versions) return compareRuns(workspace, runs?.[0], runs?.[1]);
      const options = runOptionsOf(workspace, args);
      return confirmed(() => ({
        runs: versionPlans(options, versions).map((plan) => plan.options),
        start: (listener) => compareVersions(options, versions, listener),
      }));
    },
  }),
  defineTool({
    name: "suggest",
    description:
      'Asks a model for a change to the prompt file that would fix a run\'s failures, as a diff of unmeasured quality. With "apply", a confirmation writes that diff as a separate agent version and plays the suite on it. The live prompt is never edited.',
    input: z.strictObject({ run: runKey, agent: agentKeys.agent, apply: z.boolean().optional(), ...spendingKeys }),
    async call(args, { workspace, listener, confirmed }) {
      const suggest = () =>
        suggestForRun(runOptionsOf(workspace, args), args.run, { willApply: args.apply, signal: listener.signal });
      if (!args.apply) return (await suggest()).shown;
      return confirmed(async () => {
        const { failures, suggestion, shown } = await suggest();
        if (!suggestion.diff) throw new ClientError(`The model proposes no change to the prompt: ${suggestion.reason}`);
        return {
          runs: [rerunOptions(failures)],
          shown,
          start: async (listener) => ({ ...shown, tried: await trySuggestion(failures, suggestion, listener) }),
        };
      });
    },
  }),
  defineTool({
    name: "verify",
    description: "Whether exactly the agent in this checkout has passed the suite, and so may be deployed.",
    readOnly: true,
    input: z.strictObject({ ...agentKeys, revision: z.string().optional().describe("By default the git tree.") }),
    call: (args, { workspace }) => verifyAgent({ ...workspace, ...args }),
  }),
];
