// What a scenario needs from a turn's spans. A trial waits only for what it needs, and only once it needs it.
import { capabilityNeededBy } from "../../grade/assertions/index.ts";
import { leavesOf } from "../../grade/checks.ts";
import type { Capability } from "../../types/trial.ts";
import { allAssertions, modelNeeds } from "../plan.ts";
import { agentOf, type Trial } from "../state.ts";

/** What the verdict needs to know of this turn. */
export function neededForVerdict(trial: Trial, turn: number): Capability[] {
  const { scenario, state } = trial;
  const step = state.turns.find((record) => record.turn === turn)?.step ?? -1;
  const assertions = leavesOf([...(scenario.script[step]?.expect ?? []), ...scenario.assertions]);
  const needed = assertions.flatMap((assertion) => capabilityNeededBy(assertion) ?? []);
  return otherUseOfCalls(trial) || modelNeeds(scenario).judge ? [...needed, "tool_calls"] : needed;
}

/** Whether tokens are checked on any turn, or have a price. They are counted on all turns or on none. */
export function wantsTokens({ scenario, plan }: Trial): boolean {
  return Object.keys(plan.prices).length > 0 || allAssertions(scenario).map(capabilityNeededBy).includes("usage");
}

/** What reads the tool calls beside the checks. Unlike a check, it would take missing calls for none. */
export function otherUseOfCalls(trial: Trial): string | undefined {
  if (hasSignals(trial)) return "The agent's `signals` need its tool calls";
  if (Object.keys(trial.scenario.mocks).length > 0) return "Only the trace can show that no mocked tool really ran";
  return undefined;
}

/** Whether a turn's calls can change what happens next, by ending the conversation or by choosing a mock's answer. */
export function callsSteerConversation(trial: Trial): boolean {
  const mocks = JSON.stringify([trial.scenario.mocks, trial.plan.mocks]);
  return Object.values(agentOf(trial).config.signals ?? {}).some(({ end }) => end) || mocks.includes('"after":');
}

function hasSignals(trial: Trial): boolean {
  return Object.keys(agentOf(trial).config.signals ?? {}).length > 0;
}
