import { findAgentType } from "../../agents/index.ts";
import { toolsNamedBy } from "../../grade/assertions/index.ts";
import { allAssertions, type Scenario, scopeOf } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import { lookUp } from "../../util/templates.ts";
import type { DeclaredAgent } from "../agents/index.ts";
import { checkToolArguments } from "../tools/arguments.ts";
import type { Located } from "../yaml/located.ts";
import { type Problems, suggest } from "../yaml/problems.ts";
import { reportMisplacedChecks } from "./misplaced-checks.ts";

/** What a scenario needs beyond the right shape: something to say, and something to check. */
export function checkScenario(scenario: Scenario, source: Located, problems: Problems): void {
  const complain = (message: string, hint: string) =>
    problems.add({ ...scenario.at, message: `the scenario "${scenario.name}" ${message}`, hint });
  if (scenario.script.length === 0) complain("has nothing to say", 'give it a "script", or a persona with a "goal"');
  // An `expect` that is out of place has an error of its own.
  const expects = source
    .at("script")
    .items()
    .some((step) => step.at("expect").isSet);
  if (reportMisplacedChecks(source, problems) || expects || scenario.onlyAnswers) return;
  if (allAssertions(scenario).length + scenario.criteria.length === 0)
    complain("checks nothing", 'give it "assertions" or an "expect" on a step, or say "assertions: none"');
}

export function checkAgainstAgent(scenario: Scenario, source: Located, agent: DeclaredAgent, problems: Problems): void {
  const checkName = (kind: string, declared: string[] | undefined, name: string, at: Span) => {
    if (!declared || declared.includes(name)) return;
    problems.add({
      ...at,
      message: `the agent "${agent.name}" has no ${kind} "${name}"`,
      hint: suggest(name, declared),
    });
  };
  if (scenario.channel === "text" && findAgentType(agent.source.at("type").value)?.call) {
    const message = `the agent "${agent.name}" answers a telephone, so its channel cannot be text`;
    problems.at(source.at("channel"), message, 'remove "channel", or set it to voice');
  }
  const tools = agent.tools?.map((tool) => tool.name);
  for (const [name, mock] of source.at("fixtures", "tools").entries()) checkName("tool", tools, name, mock.span);
  for (const assertion of allAssertions(scenario)) {
    for (const { name } of toolsNamedBy(assertion)) checkName("tool", tools, name, assertion.at);
  }
  checkToolArguments(scenario, source, agent.tools, problems);
  for (const [name, value] of source.at("fixtures", "variables").entries())
    checkName("variable", agent.variables, name, value.span);

  const scope = scopeOf(scenario);
  for (const { name, at } of agent.placeholders) {
    if (lookUp(scope, name) !== undefined) continue;
    const known = suggest(name, Object.keys(scope.values));
    const hint = `the scenario "${scenario.name}" does not set it in fixtures.variables; ${known}`;
    problems.add({ ...at, message: `the prompt reads {{${name}}}, which is not set`, hint });
  }
}
