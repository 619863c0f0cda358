// The short conversation by which an agent is checked: the start of one of its own scenarios.

import { InteractiveTrial } from "../../client/interactive-trial.ts";
import type { PreparedSuite } from "../../client/project/prepare.ts";
import { codeCheckIn } from "../../core/grade/assertions/code-check.ts";
import { capabilityNeededBy, checkAssertion, NO_CALLS, toolsNamedBy } from "../../core/grade/assertions/index.ts";
import type { PlacedAssertion } from "../../core/grade/checks.ts";
import { allAssertions, type Scenario, type Step } from "../../core/play/plan.ts";
import { EVERY_TOOL } from "../../core/tools/mock.ts";
import type { Conversation } from "../../core/types/conversation.ts";
import { entriesOf } from "../../core/types/transcript.ts";

const MAX_STEPS = 5;
const OPENING_QUESTION = "Hello, what can you help me with?";

/** The lines to send to an agent, with the scenario whose variables and mocks go with them. */
export interface Probe {
  scenario: Scenario;
  steps: Step[];
  /** A tool that the scenario requires the agent to call during these steps. */
  expectedTool?: string;
}

export interface PlayedProbe extends Probe {
  conversation: Conversation;
  /** Why this machine cannot serve the agent its mocks. */
  unservedMocks: string[];
  teardownFailure?: string;
  crash?: string;
}

export function isMocked({ mocks }: Scenario, tool: string): boolean {
  return Object.hasOwn(mocks, tool) || Object.hasOwn(mocks, EVERY_TOOL);
}

export function checksCalls(scenario: Scenario): boolean {
  return allAssertions(scenario).some((one) => !codeCheckIn(one) && capabilityNeededBy(one) === "tool_calls");
}

/** A probe for each scenario. Those that lead to a mocked call come first, then to any call, the shortest first. */
export function probesOf(scenarios: Scenario[]): Probe[] {
  const rank = ({ scenario, expectedTool }: Probe) => {
    if (expectedTool === undefined) return checksCalls(scenario) ? 2 : 3;
    return isMocked(scenario, expectedTool) ? 0 : 1;
  };
  return scenarios.map(probeOf).sort((a, b) => rank(a) - rank(b) || a.steps.length - b.steps.length);
}

function probeOf(scenario: Scenario): Probe {
  const { script, assertions } = scenario;
  const firstSimulated = script.findIndex((step) => step.intent !== undefined || step.improvise !== undefined);
  const written = script.slice(0, Math.min(MAX_STEPS, firstSimulated < 0 ? script.length : firstSimulated));
  for (const [index, step] of written.entries()) {
    const due = index === script.length - 1 ? [...step.expect, ...assertions] : step.expect;
    const [expectedTool] = due.flatMap(requiredTools);
    if (expectedTool !== undefined) return { scenario, steps: written.slice(0, index + 1), expectedTool };
  }
  const firstLine = written.findIndex((step) => !step.greeting);
  return firstLine < 0 ? openingProbe(scenario) : { scenario, steps: written.slice(0, firstLine + 1) };
}

/** A probe that asks for nothing to be done, and so should call no tool. */
function openingProbe(scenario: Scenario): Probe {
  const greeting = scenario.script.slice(0, 1).filter((step) => step.greeting);
  return { scenario, steps: [...greeting, { at: scenario.at, caller: OPENING_QUESTION, expect: [] }] };
}

function requiredTools(assertion: PlacedAssertion): string[] {
  const names = toolsNamedBy(assertion).map(({ name }) => name);
  return names.length > 0 && checkAssertion(assertion, NO_CALLS)?.status === "failed" ? names : [];
}

/** Starts the agent, and sends it the probe's lines until the expected tool has been called. Nothing is graded or stored. */
export async function playProbe(prepared: PreparedSuite, wanted: Probe, signal: AbortSignal): Promise<PlayedProbe> {
  const trial = await InteractiveTrial.open(prepared, { ...wanted.scenario, script: [] }, signal, () => {});
  const unservedMocks = trial.toolEndpointProblems;
  // Without its mocks, the scenario's own lines would make the agent run the real tools.
  const probe = unservedMocks.length > 0 ? openingProbe(wanted.scenario) : wanted;
  let conversation: Conversation;
  try {
    trial.requireMocks();
    for (const step of probe.steps) {
      await trial.play(step);
      const calls = entriesOf(trial.conversation.transcript, "tool");
      if (trial.isOver || calls.some(({ name }) => name === probe.expectedTool)) break;
    }
    conversation = trial.conversation;
  } finally {
    await trial.close();
  }
  signal.throwIfAborted();
  const teardownFailure = trial.conversation.notes.find(({ kind }) => kind === "teardown_failed")?.message;
  return { ...probe, conversation, unservedMocks, teardownFailure, crash: trial.crash };
}
