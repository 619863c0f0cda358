import type { ToolDefinition } from "../agents/agent-type.ts";
import { toolsNamedBy } from "../assertions/index.ts";
import { EVERY_TOOL } from "../mocks/mock.ts";
import { allAssertions, type Scenario } from "../suite/plan.ts";
import { agentOf, type Trial } from "./state.ts";

/** The agent's declared tools, or else those that would get an answer in this scenario. */
export function offeredTools(trial: Trial): ToolDefinition[] {
  const { tools, config } = agentOf(trial);
  if (tools?.length) return tools;
  const mocked = Object.keys(trial.scenario.mocks).filter((name) => name !== EVERY_TOOL);
  const needNoMock = Object.entries(config.signals ?? {}).flatMap(([name, { handoff, end }]) =>
    handoff || end ? [name] : [],
  );
  return [...new Set([...mocked, ...needNoMock])].map((name) => ({ name }));
}

/** Whether there are tools, among them every one that the scenario's assertions name. */
export function coversAssertions(tools: ToolDefinition[], scenario: Scenario): boolean {
  const offered = new Set(tools.map(({ name }) => name));
  const named = allAssertions(scenario).flatMap(toolsNamedBy);
  return offered.size > 0 && named.every(({ name }) => offered.has(name));
}
