// What a watch knows of the suite at one moment, from which it tells which scenarios a save has changed.
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { isModuleAgent } from "../../core/agents/module/index.ts";
import { DESCRIPTION_SUFFIX } from "../../core/config/code-files.ts";
import { fingerprintOf } from "../../core/config/fingerprint.ts";
import { findScenarioIn } from "../../core/config/scenario/recognize.ts";
import { targetOf } from "../../core/net/code-protocol.ts";
import { isPromptAgent, modelNeeds, type Scenario } from "../../core/play/plan.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { digest } from "../../core/util/digest.ts";
import { canonicalJson } from "../../core/util/json.ts";
import { type PreparedSuite, prepareSuite } from "../project/prepare.ts";
import { suitesOf } from "../project/validate.ts";
import type { RunOptions } from "../types.ts";

export interface WatchedScenario extends Pick<Scenario, "name" | "row"> {
  /** Covers all in the suite's files that can change its result, and so not its line or its description. */
  digest: string;
  /** Whether its agent has source code, which a prompt does not. */
  hasSource: boolean;
}

export interface Snapshot {
  /** The selected scenarios that are not skipped, by name. */
  scenarios: Map<string, WatchedScenario>;
  /** The files that the digests cover, by path from the root. */
  files: string[];
}

/** Compiles the selection from today's files. It throws `InvalidInput`. */
export function takeSnapshot(options: RunOptions): Snapshot {
  const prepared = prepareSuite(options);
  const { project, compiled } = prepared;
  const { plan, gate, version, startedAt, agentSources } = compiled;
  const agentDigests = new Map(
    Object.entries(plan.agents).map(([name, agent]) => [
      name,
      digestOf([agent, agentSources.get(name)?.at("start").value]),
    ]),
  );
  const watched = (scenario: Scenario): WatchedScenario => {
    const { name, agent, trials, minPassRate, critical, row } = scenario;
    const { simulator, judge } = modelNeeds(scenario);
    const models = [simulator && plan.models.simulator, judge && plan.models.judge];
    const fingerprint = fingerprintOf(scenario, plan, { config: project.configPath, version, startedAt });
    const config = plan.agents[agent]?.config;
    return {
      name,
      row,
      digest: digestOf([
        fingerprint,
        agentDigests.get(agent),
        models,
        gate,
        trials,
        minPassRate,
        critical,
        row?.minPassRate,
      ]),
      hasSource: !config || !isPromptAgent(config),
    };
  };
  const played = compiled.scenarios.filter(({ skip }) => skip === undefined);
  return { scenarios: new Map(played.map((one) => [one.name, watched(one)])), files: testFilesOf(prepared) };
}

const digestOf = (value: unknown) => digest(canonicalJson(value));

/** The files that were read for a suite. Of code, that is the checks and mocks, unless an agent's module holds them. */
function testFilesOf({ files, compiled: { plan } }: PreparedSuite): string[] {
  const modules = Object.values(plan.agents).flatMap(({ config }) =>
    isModuleAgent(config) ? targetOf(config.module).file : [],
  );
  const functions = (plan.functions ?? []).map((label) => targetOf(label).file);
  const data = Object.keys(files).filter((path) => !path.endsWith(DESCRIPTION_SUFFIX));
  return [...data, ...functions.filter((path) => !modules.includes(path))];
}

/**
 * The test files of every suite that compiles, selected or not, so that none is taken for the agent's source. Prompts
 * and tool definitions are left out, since a selected agent's code may read those of another.
 */
export function allTestFiles({ cwd, env, config }: RunOptions): string[] {
  const filesOf = (suite: string | undefined) => {
    const prepared = prepareSuite({ cwd, env, config, suite }, true);
    const folder = posix.dirname(prepared.project.configPath);
    const ofAgents = [...prepared.compiled.agentSources.values()]
      .flatMap((source) => ["prompt_file", "tools_file"].flatMap((key) => source.at(key).text ?? []))
      .map((path) => posix.join(folder, path));
    return testFilesOf(prepared).filter((path) => !ofAgents.includes(path));
  };
  return unlessInvalid(() => suitesOf({ cwd, env, config })).flatMap((suite) => unlessInvalid(() => filesOf(suite)));
}

function unlessInvalid<T>(list: () => T[]): T[] {
  try {
    return list();
  } catch (error) {
    if (error instanceof InvalidInput) return [];
    throw error;
  }
}

/** Whether a file holds scenarios, even if it is broken or in no suite. */
export function isScenarioFile(root: string, path: string): boolean {
  try {
    return /\.(ya?ml|json)$/i.test(path) && findScenarioIn(path, readFileSync(join(root, path), "utf8")) !== undefined;
  } catch {
    return false;
  }
}
