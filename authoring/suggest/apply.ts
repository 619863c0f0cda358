import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { isInside, pathFrom, realPath } from "../../client/project/locate.ts";
import { type PreparedSuite, prepareSuite } from "../../client/project/prepare.ts";
import { runSuite } from "../../client/runs/start.ts";
import type { RunListener, RunOptions } from "../../client/types.ts";
import { ClientError } from "../../client/types.ts";
import { configuredName } from "../../core/play/plan.ts";
import type { RunResult, ScenarioResult } from "../../core/types/run.ts";
import { ProjectConfig } from "../shared/project-config.ts";
import { withVersion } from "./add-version.ts";
import { withFileFormatOf } from "./edits.ts";
import type { RunFailures } from "./failures.ts";
import type { Suggestion } from "./index.ts";

/** What happened when the suite was played with a suggestion. It is the `tried` key of the JSON output. */
export interface SuggestionOutcome extends Pick<RunResult, "run_id" | "verdict" | "stopped"> {
  version: string;
  prompt_file: string;
  fixed: string[];
  broke: string[];
  still_failing: string[];
  /** Failing with the suggestion, but with no verdict in the first run to compare with. */
  failing_without_comparison: string[];
  errored: string[];
}

/**
 * Selects the agent's whole suite on both channels, plus any other scenario of the first run.
 * A change to the prompt may break a scenario that the first run left out.
 */
export function rerunOptions({ run, agent, runOptions }: RunFailures): RunOptions {
  const options = { ...runOptions, seed: run.seed, writeBaseline: false };
  const whole = { ...options, paths: undefined, tags: undefined, names: undefined };
  const { compiled, project } = prepareSuite(whole, true);
  if (!run.filtered && compiled.agentSources.size === 1) return whole;
  const scenarios = [...compiled.scenarios, ...prepareSuite(runOptions, true).compiled.scenarios].filter(
    (scenario) => configuredName(scenario.agent) === configuredName(agent) && scenario.skip === undefined,
  );
  return {
    ...whole,
    paths: [...new Set(scenarios.map(({ at }) => join(project.root, at.file)))],
    names: [...new Set(scenarios.map(({ name }) => name))],
  };
}

/** Writes the suggestion as a version beside the live prompt, and plays the suite on it. */
export async function trySuggestion(
  failures: RunFailures,
  suggestion: Suggestion,
  listener: RunListener = {},
): Promise<SuggestionOutcome> {
  const options = rerunOptions(failures);
  const written = writeVersion(prepareSuite(options), failures, suggestion.prompt);
  const after = await runSuite({ ...options, version: written.version }, listener);
  const earlier = new Map(failures.run.scenarios.map((scenario) => [scenario.name, outcomeOf(scenario)]));
  const changed = (from: Outcome, to: Outcome) =>
    after.scenarios
      .filter((one) => (earlier.get(one.name) ?? "unknown") === from && outcomeOf(one) === to)
      .map(({ name }) => name);
  return {
    ...written,
    run_id: after.run_id,
    verdict: after.verdict,
    stopped: after.stopped,
    fixed: changed("failing", "passing"),
    broke: changed("passing", "failing"),
    still_failing: changed("failing", "failing"),
    failing_without_comparison: changed("unknown", "failing"),
    errored: after.scenarios.filter(({ status }) => status === "errored").map(({ name }) => name),
  };
}

type Outcome = "passing" | "failing" | "unknown";

function outcomeOf({ status, failed_trials }: ScenarioResult): Outcome {
  if (failed_trials > 0) return "failing";
  return status === "passed" ? "passing" : "unknown";
}

/** Writes the prompt to a new file, and adds a version that uses it to the config. */
function writeVersion(prepared: PreparedSuite, { agent, promptFile, run, runOptions }: RunFailures, prompt: string) {
  const { root, configFile } = prepared.project;
  const live = join(root, promptFile);
  const { dir, name, ext } = parse(live);
  if (!isInside(root, realPath(dir))) throw new ClientError(`The folder of ${promptFile} is outside the repository.`);
  const configured = new ProjectConfig(runOptions).compilation.config.at("agents", configuredName(agent));
  const versions = configured.at("versions");
  // A file that calls share with text is changed for both, as it will be if the user adopts it.
  const layers = run.version ? [configured, versions.at(run.version)] : [configured];
  const callsHaveOwnPrompt = layers.some((layer) => layer.at("voice", "prompt_file").isSet);
  const fileOf = (version: string) => join(dir, `${name.replace(/\.suggestion-\d+$/, "")}.${version}${ext}`);
  let number = 1;
  while (versions.at(`suggestion-${number}`).isSet || existsSync(fileOf(`suggestion-${number}`))) number++;
  const version = `suggestion-${number}`;
  const file = fileOf(version);

  const config = withVersion(readFileSync(configFile, "utf8"), {
    agent: configuredName(agent),
    voice: configuredName(agent) !== agent && callsHaveOwnPrompt,
    name: version,
    promptFile: pathFrom(dirname(configFile), file),
    basedOn: run.version ?? undefined,
  });
  writeFileSync(file, withFileFormatOf(readFileSync(live, "utf8"), prompt), { flag: "wx" });
  try {
    writeFileSync(configFile, config);
  } catch (error) {
    rmSync(file);
    throw new ClientError(`The config cannot be written (${(error as NodeJS.ErrnoException).code}).`);
  }
  return { version, prompt_file: pathFrom(root, file) };
}
