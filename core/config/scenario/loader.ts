import { findAgentType } from "../../agents/index.ts";
import { type Scenario, voiceAgentKey } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import { anyText } from "../../util/field-schemas.ts";
import { LIMITS } from "../../util/limits.ts";
import { composed } from "../../util/text.ts";
import { type DeclaredAgent, declareAgent, findAgent } from "../agents/index.ts";
import { checkOnlyTags, checkRequestNames } from "../agents/rules.ts";
import type { Compilation } from "../config.ts";
import { SuiteMocks } from "../mocks/index.ts";
import { isSelected, type Suite, type SuiteRequest } from "../selection.ts";
import { Located } from "../yaml/located.ts";
import { mergeAll } from "../yaml/merge.ts";
import { suggest } from "../yaml/problems.ts";
import { buildScenario } from "./build.ts";
import { type Cell, cellsOf } from "./matrix.ts";
import { checkAgainstAgent, checkScenario } from "./rules.ts";

const textOf = (data: Located) => anyText.safeParse(data.value).data;

/** Reads scenario files one by one, and keeps the scenarios that the request selects. */
export class ScenarioLoader {
  readonly agents = new Map<string, DeclaredAgent | undefined>();
  readonly mocks: SuiteMocks;
  readonly defaultAgent: string;
  readonly version?: string;
  readonly #request: SuiteRequest;
  readonly #suite: Suite;
  readonly #startedAt: string;
  readonly #compilation: Compilation;
  readonly #defaults = new Map<string, Located>();
  readonly #seen = new Map<string, Span>();
  /** Names without their matrix cell, each of which selects all of its cells. */
  readonly #families = new Set<string>();
  readonly #seenTags = new Set<string>();
  readonly #selected: Scenario[] = [];

  constructor(request: SuiteRequest, suite: Suite, startedAt: string, compilation: Compilation) {
    this.#request = request;
    this.#suite = suite;
    this.#startedAt = startedAt;
    this.#compilation = compilation;
    this.mocks = new SuiteMocks(suite.source, compilation);
    this.version = request.version ?? suite.version;
    const [first = ""] = compilation.config
      .at("agents")
      .entries()
      .map(([name]) => name);
    this.defaultAgent = request.agent ?? suite.agent ?? textOf(this.#defaultsWith(undefined).at("agent")) ?? first;
  }

  load(path: string): void {
    const { files, problems } = this.#compilation;
    for (const document of files.documents(path).flatMap((read) => (read.isList ? read.items() : [read]))) {
      if (document.isMap) this.#add(document);
      else problems.at(document, "a scenario must be a map", 'start it with "scenario: a_name"');
      if (this.#selected.length > LIMITS.scenariosPerRun) {
        problems.at(document, `a run may hold at most ${LIMITS.scenariosPerRun} scenarios`, "split the suite");
        throw problems.toError();
      }
    }
  }

  #add(document: Located): void {
    const agentName = this.#asConfigSpells(this.#request.agent ?? textOf(document.at("agent")) ?? this.defaultAgent);
    const source = mergeAll(this.#defaultsFor(agentName), document);
    for (const cell of cellsOf(source, this.#compilation.problems)) this.#addCell(cell, agentName, document);
  }

  #addCell({ source, suffix }: Cell, agentName: string, document: Located): void {
    const { problems } = this.#compilation;
    const scenario = buildScenario(source, agentName, this.#startedAt, this.#compilation);
    if (!scenario) return;
    checkScenario(scenario, source, problems);
    const family = scenario.name;
    this.#families.add(family);
    scenario.name += suffix;
    this.#claimName(scenario);
    if (!isSelected([family, scenario.name], scenario.tags, this.#suite, this.#request)) return;

    if (scenario.channel === "voice" && this.#hasVoiceOverrides(agentName)) scenario.agent = voiceAgentKey(agentName);
    const agent = this.#agent(scenario.agent, this.#request.agent ? undefined : this.#agentNamedAt(document));
    if (agent) checkAgainstAgent(scenario, source, agent, problems);
    const skip = this.#request.names?.length ? undefined : scenario.skip;
    if (agent) checkRequestNames(scenario, agent, problems);
    if (agent && skip === undefined) checkOnlyTags(scenario, agent, problems);
    const mocks = this.mocks.of(source, agent, skip === undefined);
    this.#selected.push({
      ...scenario,
      mocks,
      skip,
      trials: this.#request.trials ?? this.#suite.trials ?? scenario.trials,
    });
  }

  /** A live baseline counts too, since each of its agents stands in for one under test. */
  #hasVoiceOverrides(agentName: string): boolean {
    const agent = this.#compilation.config.at("agents", agentName);
    const versions = [this.version, this.#request.baseline].flatMap((name) => (name ? agent.at("versions", name) : []));
    return [agent, ...versions].some((layer) => layer.at("voice").isMap);
  }

  #claimName({ name, at, tags }: Scenario): void {
    const first = this.#seen.get(name);
    if (first)
      this.#compilation.problems.add({
        ...at,
        message: `the scenario name "${name}" is already used at ${first.file}:${first.line}`,
        hint: "give one of them another name",
      });
    else this.#seen.set(name, at);
    for (const tag of tags) this.#seenTags.add(tag);
  }

  #asConfigSpells(agentName: string): string {
    const agents = this.#compilation.config.at("agents").entries();
    return agents.find(([name]) => composed(name) === composed(agentName))?.[0] ?? agentName;
  }

  #agentNamedAt(document: Located): Located | undefined {
    return [document, this.#suite.source, this.#defaultsWith(undefined)]
      .map((owner) => owner.at("agent"))
      .find((named) => named.isSet);
  }

  #agent(name: string, namedAt: Located | undefined): DeclaredAgent | undefined {
    if (this.agents.get(name)) return this.agents.get(name);
    const source = findAgent(name, this.version, namedAt, this.#compilation);
    this.agents.set(name, source && declareAgent(name, source, this.#compilation));
    return this.agents.get(name);
  }

  #defaultsFor(agentName: string): Located {
    const known = this.#defaults.get(agentName);
    if (known) return known;
    const agent = this.#compilation.config.at("agents", agentName);
    const defaults = this.#defaultsWith(this.version ? mergeAll(agent, agent.at("versions", this.version)) : agent);
    this.#defaults.set(agentName, defaults);
    return defaults;
  }

  /** The config's defaults, under the agent's, under the suite's. */
  #defaultsWith(agent: Located | undefined): Located {
    const { config, variables, problems, willRun } = this.#compilation;
    const layers = [config, ...(agent ? [agent] : []), this.#suite.source].map((owner) => owner.at("defaults"));
    if (agent && findAgentType(agent.at("type").value)?.call)
      layers.splice(1, 0, Located.map([["channel", new Located("voice", agent.position)]], agent.position));
    return variables.expand(mergeAll(Located.map([], config.position), ...layers), willRun ? problems : undefined);
  }

  finish(): Scenario[] {
    const { problems } = this.#compilation;
    // A scenario that could not be read may be the one that was asked for.
    if (problems.count > 0) return this.#selected;
    for (const name of this.#request.names ?? []) {
      if (!this.#seen.has(name) && !this.#families.has(name))
        problems.at(undefined, `no scenario is named "${name}"`, suggest(name, [...this.#seen.keys()]));
    }
    for (const tag of this.#request.tags ?? []) {
      if (!this.#seenTags.has(tag))
        problems.at(undefined, `no scenario has the tag "${tag}"`, suggest(tag, [...this.#seenTags]));
    }
    if (this.#selected.length === 0 && problems.count === 0) {
      const hint =
        this.#seen.size > 0 ? `tags or names rule out all ${this.#seen.size} that were found` : "its files hold none";
      problems.at(this.#suite.source, `the suite "${this.#suite.name}" selects no scenario`, hint);
    }
    if (this.#selected.reduce((sum, scenario) => sum + scenario.trials, 0) > LIMITS.trialsPerRun) {
      problems.at(
        undefined,
        `a run may hold at most ${LIMITS.trialsPerRun} trials`,
        "lower the trials, or split the suite",
      );
    }
    return this.#selected;
  }
}
