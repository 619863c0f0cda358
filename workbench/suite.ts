// Lists a suite's scenarios for the Tests page.
import { statSync } from "node:fs";
import { join } from "node:path";
import { ProjectConfig } from "../authoring/shared/project-config.ts";
import { type PreparedSuite, prepareSuite } from "../client/project/prepare.ts";
import type { RunOptions } from "../client/types.ts";
import { fingerprintOf } from "../core/config/fingerprint.ts";
import { type Diagnostic, InvalidInput } from "../core/types/diagnostic.ts";
import type { RunSummary } from "../core/types/run.ts";
import { digest } from "../core/util/digest.ts";
import type { AgentChanges } from "./agent-changes.ts";
import { keyOf, type LatestResults } from "./latest-results.ts";
import type { ListedScenario, SuiteListing } from "./protocol.ts";

interface SoundPart {
  /** Absent if nothing compiles. */
  prepared?: PreparedSuite;
  /** Set if some of the suite's files are left out. */
  paths?: string[];
  errors: Diagnostic[];
}

/** Compiles the suite without the files that have mistakes, so that one of them does not hide all the others. */
export function compileSoundPart(options: RunOptions, config = new ProjectConfig(options)): SoundPart {
  const whole = tryToCompile(options);
  if (whole.prepared) return whole;
  const unnamed = config
    .scenarioFiles([config.suite()])
    .filter((path) => !whole.errors.some(({ file }) => file === path));
  const compile = (paths: string[]) => (paths.length > 0 ? tryToCompile({ ...options, paths }).prepared : undefined);
  const prepared = compile(unnamed);
  if (prepared) return { ...whole, paths: unnamed, prepared };
  // The mistake is in a file that some of them use, such as a dataset.
  const paths = unnamed.filter((path) => compile([path]));
  return { ...whole, paths, prepared: compile(paths) };
}

function tryToCompile(options: RunOptions): SoundPart {
  try {
    return { prepared: prepareSuite(options, true), errors: [] };
  } catch (error) {
    if (error instanceof InvalidInput) return { errors: error.diagnostics };
    throw error;
  }
}

/** A page asks every few seconds, so the suite is compiled again only if a file or the list of runs has changed. */
export class SuiteLister {
  readonly #results: LatestResults;
  readonly #changes: AgentChanges;
  /** By suite and version: the files that the last listing read or found a mistake in. */
  readonly #filesRead = new Map<string, string[]>();

  constructor(results: LatestResults, changes: AgentChanges) {
    this.#results = results;
    this.#changes = changes;
  }

  async list(options: RunOptions, known?: string): Promise<SuiteListing | null> {
    const config = new ProjectConfig(options);
    const suite = config.suite();
    const files = config.scenarioFiles([suite]);
    const runs = await this.#results.runsOf(suite.name, options.version ?? suite.version);
    const lastChange = await this.#changes.scan(config.project);
    const changedAt = (path: string) => statSync(join(config.project.root, path), { throwIfNoEntry: false })?.ctimeMs;
    const key = JSON.stringify([suite.name, options.version]);
    const stamp = () => {
      const watched = [config.project.configPath, ...files, ...(this.#filesRead.get(key) ?? [])];
      return digest(JSON.stringify([key, runs.map(keyOf), lastChange, watched, watched.map(changedAt)]));
    };
    if (known === stamp()) return null;

    const { prepared, errors } = compileSoundPart(options, config);
    this.#filesRead.set(key, [...Object.keys(prepared?.files ?? {}), ...errors.flatMap(({ file }) => file ?? [])]);
    const agents = new Set(prepared?.compiled.scenarios.map(({ agent }) => agent));
    return {
      stamp: stamp(),
      suite: suite.name,
      suites: config.suites().map(({ name }) => name),
      versions: [...new Set(config.agents().flatMap(({ name, versions }) => (agents.has(name) ? versions : [])))],
      errors: errors.map((error) => ({ ...error, editable: files.includes(error.file ?? "") })),
      scenarios: prepared ? await this.#scenarios(options, prepared, runs) : [],
      newestRunId: runs[0]?.run_id,
    };
  }

  async #scenarios(options: RunOptions, prepared: PreparedSuite, runs: RunSummary[]): Promise<ListedScenario[]> {
    const { compiled, project } = prepared;
    const results = await this.#results.latestIn(runs);
    const changeSince = await this.#changes.since(runs, options, prepared);
    const { plan, version, startedAt } = compiled;
    return compiled.scenarios.map((scenario) => {
      const { name, at, description, tags, skip } = scenario;
      const latest = results.get(name);
      const fingerprint = () => fingerprintOf(scenario, plan, { config: project.configPath, version, startedAt });
      return {
        ...{ name, file: at.file, line: at.line, description, tags, skipped: skip !== undefined },
        latest: latest && {
          ...latest,
          outdated: latest.fingerprint !== fingerprint(),
          agentChange: latest.failed ? undefined : changeSince(latest.runId, scenario.agent),
        },
      };
    });
  }
}
