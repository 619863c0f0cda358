import { findAgentType } from "../agents/index.ts";
import { AUDIO_ROLES } from "../llm/config.ts";
import { modelNeeds, type Plan, type Scenario } from "../play/plan.ts";
import { InvalidInput } from "../types/diagnostic.ts";
import { Secrets } from "../util/secrets.ts";
import { type DeclaredAgent, planAgent, planGradedAgent } from "./agents/index.ts";
import { baselineAgents } from "./agents/live-baseline.ts";
import { type Compilation, checkConfig, resolvePart } from "./config.ts";
import { ProjectFiles, type Repository } from "./files.ts";
import { type HostAccess, planModel } from "./models.ts";
import { ScenarioLoader } from "./scenario/loader.ts";
import { configSchema, type GateSettings, gateSchema, type HistorySettings, historySchema } from "./schema/config.ts";
import { Variables } from "./secrets/variables.ts";
import { writtenSecrets } from "./secrets/written-secrets.ts";
import { chooseSuite, type SuiteRequest, scenarioFilesOf } from "./selection.ts";
import type { Located } from "./yaml/located.ts";
import { Problems } from "./yaml/problems.ts";

export interface CompileOptions {
  repository: Repository;
  /** For a `git:REF` baseline: the repository at that commit. */
  earlier?: Repository;
  environment: Record<string, string | undefined>;
  host: HostAccess;
  startedAt: string;
  /** Only check the files: no variable has to be set, and the plan may be incomplete. */
  checkOnly?: boolean;
  /** Stored transcripts will be graded: only the judge is reached, and only its variables have to be set. */
  gradeOnly?: boolean;
}

export interface CompiledSuite {
  suite: string;
  /** The agent of scenarios that name none. */
  agent: string;
  version?: string;
  plan: Plan;
  gate: GateSettings;
  history: HistorySettings;
  startedAt: string;
  scenarios: Scenario[];
  /** The variables that the run reads, and the values that must never be shown. */
  variables: Record<string, string>;
  secrets: string[];
  /** The settings of the agents that will be played, for what only a client does with them. */
  agentSources: Map<string, Located>;
}

/** Turns a config and its scenario files into what a run plays, or throws `InvalidInput` with all that is wrong. */
export function compileSuite(request: SuiteRequest, options: CompileOptions): CompiledSuite {
  const problems = new Problems();
  const files = new ProjectFiles(options.repository, problems);
  const config = files.single(request.config);
  if (!config) throw problems.toError();
  checkConfig(config, problems);
  const variables = new Variables(options.environment);
  for (const secret of writtenSecrets(config)) variables.secrets.add(secret);
  // A mistake is shown with its line, which may hold a key.
  const invalid = () => new InvalidInput(new Secrets([...variables.secrets]).redact(problems.toError().diagnostics));
  const compilation = {
    config,
    files,
    problems,
    variables,
    attachments: {},
    willRun: !options.checkOnly && !options.gradeOnly,
  };
  const suite = chooseSuite(request.suite, compilation);
  if (!suite || config.at("agents").entries().length === 0) throw invalid();

  const loader = new ScenarioLoader(request, suite, options.startedAt, compilation);
  for (const path of request.paths ?? scenarioFilesOf(suite, compilation)) loader.load(path);
  const scenarios = loader.finish();
  const played = scenarios.filter((scenario) => scenario.skip === undefined);
  const agents = [...new Set(played.map((scenario) => scenario.agent))].flatMap(
    (name) => loader.agents.get(name) ?? [],
  );
  const baselines = options.gradeOnly
    ? []
    : baselineAgents(agents, { ...request, version: loader.version }, options.earlier, compilation);
  const plan = options.gradeOnly
    ? gradingPlanOf(played, agents, options.host, compilation)
    : planOf(played, [...agents, ...baselines], options.host, compilation);
  const gate =
    (config.at("gate").isSet && resolvePart(gateSchema, config.at("gate"), compilation)) || gateSchema.parse({});
  const history =
    (config.at("history").isSet && resolvePart(historySchema, config.at("history"), compilation)) ||
    historySchema.parse({});
  loader.mocks.check(agents);
  if (!options.gradeOnly) plan.mocks = loader.mocks.store;
  if (problems.count > 0) throw invalid();
  return {
    suite: suite.name,
    agent: loader.defaultAgent,
    version: loader.version,
    plan,
    gate,
    history,
    startedAt: options.startedAt,
    scenarios,
    variables: variables.used,
    secrets: [...variables.secrets],
    agentSources: new Map(
      options.gradeOnly ? [] : [...agents, ...baselines].map((agent) => [agent.name, agent.source]),
    ),
  };
}

function gradingPlanOf(played: Scenario[], agents: DeclaredAgent[], host: HostAccess, compilation: Compilation): Plan {
  const plan = planOf(played, [], host, { ...compilation, willRun: true }, ["judge"]);
  for (const agent of agents) plan.agents[agent.name] = planGradedAgent(agent, compilation);
  return plan;
}

function planOf(
  played: Scenario[],
  agents: DeclaredAgent[],
  host: HostAccess,
  compilation: Compilation,
  roles: ("simulator" | "judge")[] = ["simulator", "judge"],
): Plan {
  const priced = compilation.config.at("prices");
  const prices = (priced.isSet && resolvePart(configSchema.shape.prices, priced, compilation)) || {};
  const plan: Plan = { agents: {}, models: {}, prices, attachments: compilation.attachments };
  for (const agent of agents) {
    const planned = planAgent(agent, host, compilation);
    if (planned) plan.agents[agent.name] = planned;
  }
  const needs = played.map(modelNeeds);
  for (const role of roles) {
    const neededAt = needs.find((need) => need[role])?.[role];
    if (neededAt) plan.models[role] = planModel(role, neededAt, host, compilation);
  }
  const audible = agents
    .map(({ source }) => source.at("type"))
    .find(({ value }) => findAgentType(value)?.call === "audio");
  if (audible) for (const role of AUDIO_ROLES) plan.models[role] = planModel(role, audible.span, host, compilation);
  return plan;
}
