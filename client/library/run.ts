// `run`, on the library's thread.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import type { RunResult } from "../../core/types/run.ts";
import { projectOf } from "../ci.ts";
import { isInside, locateProject } from "../project/locate.ts";
import { type InMemory, prepareSuite } from "../project/prepare.ts";
import { unusedFileWarnings } from "../project/unused-files.ts";
import { runPrepared } from "../runs/start.ts";
import type { RunOptions } from "../types.ts";
import { ObjectFiles, projectIn } from "./object-files.ts";
import { type ReadRunOptions, readRunOptions } from "./options.ts";
import { problemAt } from "./places.ts";
import { waitForPorts } from "./ports.ts";
import type { SentOptions } from "./thread-calls.ts";

/** Stands for the git tree, which is slow to read. No checkout has it, so a run of objects clears none for `verify`. */
const OBJECTS_REVISION = "objects";

export async function runWithOptions(sent: SentOptions, signal: AbortSignal): Promise<RunResult> {
  const given = readRunOptions(sent);
  const { cwd, agent, scenarios, models, mocks, defaults, prices } = given;
  const options = clientOptions(given);
  if (typeof agent !== "object" && !scenarios) return play(options, signal);

  const project = typeof agent === "object" ? projectIn(cwd) : locateProject(options);
  if (!isInside(project.root, cwd))
    throw new InvalidInput([problemAt(["cwd"], `${cwd} is outside the config's repository`, "name a folder in it")]);
  const objects = new ObjectFiles(project.root, cwd);
  if (typeof agent === "object") objects.addConfig(agent, { models, mocks, defaults, prices });
  const played = scenarios?.map((scenario, index) => objects.addScenario(scenario, ["scenarios", index]));
  // No command could show or retry a run whose files do not exist, so it is not kept.
  const dataFolder = mkdtempSync(join(tmpdir(), "tableread-run-"));
  try {
    const inMemory = { project: { ...project, dataFolder }, files: objects.files, scenarios: played };
    return await objects.withPaths(() => play({ ...options, revision: OBJECTS_REVISION }, signal, inMemory));
  } finally {
    rmSync(dataFolder, { recursive: true, force: true, maxRetries: 3 });
  }
}

async function play(options: RunOptions, signal: AbortSignal, inMemory?: InMemory): Promise<RunResult> {
  const prepared = prepareSuite({ ...options, inMemory });
  const release = await waitForPorts(prepared, options, signal);
  const warnings = inMemory ? undefined : unusedFileWarnings(prepared);
  return runPrepared(prepared, options, { signal }, warnings).finally(release);
}

function clientOptions({ agent, agentVersion, apiToken, ...given }: ReadRunOptions): RunOptions {
  const { env } = given;
  const apiUrl = (given.apiUrl ?? env.TABLEREAD_API_URL) || undefined;
  return {
    ...given,
    ...projectOf(given.project, apiUrl, env),
    agent: typeof agent === "string" ? agent : undefined,
    version: agentVersion,
    apiUrl,
    apiToken: async () => (apiToken ?? env.TABLEREAD_API_TOKEN) || undefined,
    // A test may well run a broken agent on purpose, and in CI that would become the branch's baseline.
    writeBaseline: given.writeBaseline ?? false,
  };
}
