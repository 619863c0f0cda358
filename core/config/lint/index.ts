// Looks for checks that cannot fail as they are written. A certain mistake is refused, and a likely one is a warning.
import { anyOf } from "../../grade/assertions/any-of.ts";
import { state } from "../../grade/assertions/state.ts";
import { validatePattern } from "../../match/pattern.ts";
import { allAssertions, type Scenario, scopeOf } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import { toValue } from "../../util/field-schemas.ts";
import type { Json } from "../../util/json.ts";
import { SHORTEST_SECRET } from "../../util/limits.ts";
import type { Scope } from "../../util/templates.ts";
import type { DeclaredAgent } from "../agents/declare.ts";
import type { Compilation } from "../compilation.ts";
import type { WrittenMock } from "../mocks/suite-mocks.ts";
import { assertionEntriesIn } from "../scenario/entries.ts";
import { checkScriptFits } from "../scenario/turns.ts";
import { findAssertionSource } from "../tool-arguments/validate.ts";
import type { Located } from "../yaml/located.ts";
import { alternativesFindings } from "./alternatives.ts";
import { assertionFindings, FORBIDDING_NAMES } from "./assertions.ts";
import type { Finding } from "./finding.ts";
import { patternFindings } from "./patterns.ts";
import { nestedPlaceholderFindings, otherSyntaxFindings, placeholderFindings } from "./placeholders.ts";
import { toolNameFinding } from "./tool-names.ts";

/** A scenario that will be played, with the YAML that it was built from. */
export interface PlayedScenario {
  scenario: Scenario;
  source: Located;
  agent: DeclaredAgent;
  mocks: WrittenMock[];
}

export function lintScenario(played: PlayedScenario, compilation: Compilation): void {
  checkScriptFits(played.scenario, played.source, compilation);
  lintTemplates(played, compilation);
  lintAssertions(played, compilation);
  lintAlternatives(played, compilation);
  lintConditions(played, compilation);
}

function report({ message, hint, isCertain }: Finding, at: Span, { problems, warnings }: Compilation): void {
  (isCertain ? problems : warnings).add({ ...at, message, hint });
}

function lintTemplates({ scenario, source, mocks }: PlayedScenario, compilation: Compilation): void {
  const scope = scopeOf(scenario);
  const isSent = (written: string) => scenario.script.some(({ caller }) => caller?.includes(written));
  const lint = (parts: Located[], isCompared: boolean, partScope: Scope, isForbidden = false) => {
    const mayBeLiteral = (written: string) => !isForbidden || isSent(written);
    for (const text of parts.flatMap(textsWithBraces)) {
      const template = String(text.value);
      const isInConfig = text.position.file === compilation.config.position.file;
      const findings = [
        ...placeholderFindings(template, { scope: partScope, scenario: scenario.name, isCompared, mayBeLiteral }),
        ...(isCompared ? otherSyntaxFindings(template, partScope, isInConfig) : []),
      ];
      for (const finding of findings) report(finding, text.span, compilation);
    }
  };
  const steps = source.at("script").items();
  const ofSteps = (...keys: string[]) => steps.flatMap((step) => keys.map((key) => step.at(key)));
  const ofMocks = (...keys: string[]) => mocks.flatMap((mock) => keys.map((key) => mock.source.at(key)));
  const lines = [...steps.filter((step) => !step.isMap), ...ofSteps("caller", "intent", "input")];
  const mockScope = { values: { ...scope.values, args: null } };
  for (const [name, value] of assertionEntriesIn(source).flatMap((entry) => entry.without(anyOf.name).entries()))
    lint([name === state.name ? value.at("matches") : value], true, scope, FORBIDDING_NAMES.includes(name));
  lint([source.at("ideal_outcome"), ...ofSteps("reference")], true, scope);
  lint([...lines, source.at("persona"), source.at("fixtures", "history")], false, scope);
  lint(ofMocks("when"), true, mockScope);
  lint(ofMocks("returns", "error"), false, mockScope);
  for (const text of textsWithBraces(source.at("fixtures", "variables"))) {
    for (const finding of nestedPlaceholderFindings(String(text.value), scope)) report(finding, text.span, compilation);
  }
}

/** Every variant of a matrix shares its mocks, which can be large, so each map or list is searched once. */
const searched = new WeakMap<object, Located[]>();

function textsWithBraces(data: Located): Located[] {
  if (typeof data.value === "string") return data.value.includes("{") ? [data] : [];
  if (!data.isMap && !data.isList) return [];
  const found =
    searched.get(data.value as object) ??
    [...data.items(), ...data.entries().map(([, item]) => item)].flatMap(textsWithBraces);
  searched.set(data.value as object, found);
  return found;
}

/** The assertions that have been searched. Defaults and a matrix repeat the same one in many scenarios. */
const seenByAgent = new WeakMap<DeclaredAgent, Set<string>>();

function lintAssertions({ scenario, source, agent }: PlayedScenario, compilation: Compilation): void {
  const seen = seenByAgent.get(agent) ?? new Set();
  seenByAgent.set(agent, seen);
  for (const assertion of allAssertions(scenario)) {
    const { at, value } = assertion;
    const key = JSON.stringify([at.file, at.line, at.column, value, scenario.maxTurns]);
    if (seen.has(key)) continue;
    seen.add(key);
    for (const finding of assertionFindings({ assertion, tools: agent.tools, maxTurns: scenario.maxTurns })) {
      if (!finding.isCertain && quotesEnvironment(finding, compilation)) continue;
      const written = findAssertionSource(source, assertion.name, assertion.at);
      report(finding, written?.at(...(finding.path ?? [])).span ?? assertion.at, compilation);
    }
  }
}

function lintAlternatives({ scenario: { script, assertions } }: PlayedScenario, compilation: Compilation): void {
  for (const finding of alternativesFindings([...script.flatMap(({ expect }) => expect), ...assertions]))
    report(finding, finding.at, compilation);
}

/** A value from the environment, such as a password with a `*` in it, is meant as it is and must not be shown. */
function quotesEnvironment({ message }: Finding, { variables }: Compilation): boolean {
  return Object.values(variables.used).some(
    (value) => value.length >= SHORTEST_SECRET && message.includes(JSON.stringify(value).slice(1, -1)),
  );
}

/** A mock whose condition never holds lets another answer, so the scenario may not test what it is meant to. */
function lintConditions({ agent, mocks }: PlayedScenario, compilation: Compilation): void {
  for (const { tool, source } of mocks) {
    const [when, after] = [source.at("when"), source.at("after")];
    const misnamed = !agent.tools && after.text && toolNameFinding(after.text, false);
    if (misnamed) report(misnamed, after.span, compilation);
    if (!when.isMap) continue;
    const schema = agent.tools?.find(({ name }) => name === tool)?.parameters;
    const pattern = toValue(when.value) as Json;
    if (validatePattern(pattern).length > 0) continue;
    const use = { isForbidden: false, isCondition: true, subject: "names" as const };
    for (const finding of patternFindings(pattern, { ...use, argument: schema && { schema, path: [] } }))
      report(finding, when.at(...(finding.path ?? [])).span, compilation);
  }
}
