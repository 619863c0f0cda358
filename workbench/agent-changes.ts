import type { ProjectPaths } from "../client/project/locate.ts";
import type { PreparedSuite } from "../client/project/prepare.ts";
import { digestsAt, workingTree } from "../client/project/revision.ts";
import {
  allTestFiles,
  hasSource,
  isScenarioFile,
  promptFilesOf,
  settingsFilesOf,
} from "../client/project/test-files.ts";
import type { RunOptions } from "../client/types.ts";
import type { RunSummary } from "../core/types/run.ts";
import { FileTimes } from "./file-times.ts";
import type { LatestResults } from "./latest-results.ts";

interface Change {
  /** In Unix milliseconds. */
  at: number;
  /** Completes "Passed, but …". */
  text: string;
}

/** Finds what has changed in an agent since a run began, so that an old pass is not shown as that of today's agent. */
export class AgentChanges {
  readonly #times = new FileTimes();
  /** Every file that a suite has been seen to read as a test, including any that has since been deleted or broken. */
  readonly #testFiles = new Set<string>();
  /** Prompts and tool definitions, which count even if git ignores them. */
  readonly #promptFiles = new Set<string>();
  /** When each of the workbench's own runs was asked for, which is before it read any file. */
  readonly #ownRuns = new Map<string, number>();
  /** For each other run: whether it had this checkout's files and settings when it was first listed. */
  readonly #isOfCheckout = new Map<string, boolean>();
  readonly #results: LatestResults;

  constructor(results: LatestResults) {
    this.#results = results;
  }

  addOwnRun(runId: string | undefined, startedAt: number): void {
    if (runId) this.#ownRuns.set(runId, startedAt);
  }

  /** Looks at the files again, and returns the time of the latest change to any. */
  async scan(project: ProjectPaths): Promise<number> {
    await this.#times.scan(project, [...settingsFilesOf(project.configPath), ...this.#promptFiles]);
    return [...this.#times.files.values()].reduce((latest, at) => Math.max(latest, at), 0);
  }

  /** Returns a function that names a change to an agent since one of `runs`, if there is one. Call `scan` first. */
  async since(runs: RunSummary[], options: RunOptions, prepared: PreparedSuite) {
    const agents = [...new Set(prepared.compiled.scenarios.map(({ agent }) => agent))];
    const known = this.#promptFiles.size;
    for (const path of agents.flatMap((agent) => promptFilesOf(prepared, agent))) this.#promptFiles.add(path);
    if (this.#promptFiles.size > known) await this.scan(prepared.project);
    for (const path of allTestFiles(options)) this.#testFiles.add(path);
    await this.#compareWithCheckout(runs, prepared);

    const changes = new Map(agents.map((agent) => [agent, this.#changesTo(agent, prepared)]));
    const starts = new Map(runs.map((run) => [run.run_id, Date.parse(run.agents_started_at ?? run.created_at)]));
    return (runId: string, agent: string): string | undefined => {
      const startedAt = this.#ownRuns.get(runId) ?? starts.get(runId) ?? 0;
      const change = changes.get(agent)?.find(({ at }) => at > startedAt);
      const isOfCheckout = this.#ownRuns.has(runId) || this.#isOfCheckout.get(runId);
      return change?.text ?? (isOfCheckout ? undefined : "it was played with other files or settings");
    };
  }

  /** Files' times cannot show that a run had other variables or, on a Worker, came from CI or another checkout. */
  async #compareWithCheckout(runs: RunSummary[], prepared: PreparedSuite): Promise<void> {
    const unknown = runs.filter(({ run_id }) => !this.#ownRuns.has(run_id) && !this.#isOfCheckout.has(run_id));
    if (unknown.length === 0) return;
    const revision = await workingTree(prepared.project.root);
    for (const run of unknown) {
      // The digest covers only the agents that a run played.
      const played = await this.#results.latestIn([run]);
      const scenarios = prepared.compiled.scenarios.filter(({ name }) => played.has(name));
      const { agent_digest } = digestsAt(revision, { ...prepared, compiled: { ...prepared.compiled, scenarios } });
      this.#isOfCheckout.set(run.run_id, run.agent_digest === agent_digest);
    }
  }

  /** The latest change to one of an agent's files, and then the latest to one of its folders. */
  #changesTo(agent: string, prepared: PreparedSuite): Change[] {
    const { root, configPath } = prepared.project;
    const named = [...settingsFilesOf(configPath), ...promptFilesOf(prepared, agent)];
    const isCode = hasSource(prepared, agent);
    const files = newestFirst(this.#times.files).filter(
      ([path]) => named.includes(path) || (isCode && !this.#testFiles.has(path)),
    );
    const ofAgent = new Set(files.map(([path]) => folderOf(path)));
    const ofTests = new Set([...this.#testFiles].map(folderOf));
    const file = files.find(([path]) => !isScenarioFile(root, path));
    const folder = isCode && newestFirst(this.#times.folders).find(([path]) => ofAgent.has(path) || !ofTests.has(path));
    return [
      ...(file ? [{ at: file[1], text: `${file[0]} has changed since` }] : []),
      ...(folder ? [{ at: folder[1], text: `${folder[0] || "./"} has gained or lost a file since` }] : []),
    ];
  }
}

const newestFirst = (times: Map<string, number>) => [...times].sort(([, a], [, b]) => b - a);
const folderOf = (path: string) => path.replace(/[^/]*$/, "");
