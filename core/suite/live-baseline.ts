import { Problems } from "../language/problems.ts";
import { type DeclaredAgent, declareAgent, findAgent } from "./agents.ts";
import type { Compilation } from "./config.ts";
import { ProjectFiles, type Repository } from "./files.ts";
import { baselineAgentKey } from "./plan.ts";
import type { SuiteRequest } from "./selection.ts";

export const GIT_PREFIX = "git:";

/** The agents that `--baseline` plays beside those under test, each under its own key. */
export function baselineAgents(
  agents: DeclaredAgent[],
  request: SuiteRequest,
  earlierFiles: Repository | undefined,
  compilation: Compilation,
): DeclaredAgent[] {
  const { baseline } = request;
  if (baseline === undefined) return [];
  return agents.flatMap((agent) => {
    const name = baselineAgentKey(agent.name);
    if (!baseline.startsWith(GIT_PREFIX)) {
      const source = findAgent(agent.name, baseline, undefined, compilation);
      return source ? { ...declareAgent(agent.name, source, compilation), name } : [];
    }
    // A service would be played as it is today on both sides, which would excuse every regression.
    if (!agent.source.at("model").isSet) {
      const hint = "give it a version with the URL of the deployed agent, and name that as the baseline";
      compilation.problems.at(
        agent.source,
        `the baseline ${baseline} can only replace a prompt and tools, and the agent "${agent.name}" is a service`,
        hint,
      );
      return [];
    }
    const earlier = earlierAgent(agent, request, earlierFiles, compilation);
    return earlier ? { ...agent, name, prompt: earlier.prompt, tools: earlier.tools } : [];
  });
}

/** The agent as the config of that commit declares it. Its faults are told at today's config, where they can be seen. */
function earlierAgent(
  agent: DeclaredAgent,
  request: SuiteRequest,
  repository: Repository | undefined,
  today: Compilation,
) {
  const problems = new Problems();
  const files = repository && new ProjectFiles(repository, problems);
  // A pull request that first adds the config still has a prompt to compare with.
  const config = repository?.read(request.config) === undefined ? today.config : files?.single(request.config);
  const then = files && config && { ...today, config, files, problems };
  const source = then && findAgent(agent.name, request.version, undefined, then);
  const earlier = source && declareAgent(agent.name, source, then);
  if (earlier && problems.count === 0) return earlier;
  const cause = problems.toError().message || "the request has no `baseline_files`";
  return void today.problems.at(agent.source, `the baseline ${request.baseline} cannot be read: ${cause}`);
}
