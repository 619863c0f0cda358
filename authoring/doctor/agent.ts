import { type PreparedSuite, prepareSuite } from "../../client/project/prepare.ts";
import type { RunOptions } from "../../client/types.ts";
import type { Scenario } from "../../core/play/plan.ts";
import { agentOf } from "../../core/play/state.ts";
import { diagnoseAgent, isBypassed } from "./diagnose-agent.ts";
import { type Finding, failuresOf, missingVariablesOf, placed, skipped, warning } from "./finding.ts";
import { type PlayedProbe, type Probe, playProbe, probesOf } from "./probe.ts";

/** An agent may give some answers without its model, so one answer does not show that it bypasses the gateway. */
const GATEWAY_TRIES = 3;

/** Checks one agent of the suite, which `scenarios` are played against. It is always called from this machine. */
export async function checkAgent(
  name: string,
  scenarios: Scenario[],
  options: RunOptions,
  signal: AbortSignal,
): Promise<Finding[]> {
  const findings = await findingsAbout(name, scenarios, options, signal);
  const untried = (["tool_calls", "mocks"] as const).filter((part) => !findings.some((each) => each.part === part));
  return [...findings, ...untried.map((part) => ({ part, ...skipped("Not tried, for the reason above.") }))].map(
    (finding) => ({ ...finding, name }),
  );
}

async function findingsAbout(
  name: string,
  scenarios: Scenario[],
  options: RunOptions,
  signal: AbortSignal,
): Promise<Finding[]> {
  try {
    const { prepared, played } = await probeAgent(scenarios, options, signal);
    const { plan, agentSources } = prepared.compiled;
    const { config } = agentOf({ plan, scenario: played.scenario });
    const at = agentSources.get(name)?.span ?? {};
    return diagnoseAgent({ ...played, config, scenarios, usesWorker: options.apiUrl !== undefined }).map((finding) =>
      finding.remedy && !finding.file ? placed(finding, at) : finding,
    );
  } catch (error) {
    signal.throwIfAborted();
    const isKeyOnWorker = options.apiUrl && missingVariablesOf(error).join() === "OPENAI_API_KEY";
    const outcomes = isKeyOnWorker
      ? [warning("Not tried, since this machine has no key for its model.", "Set OPENAI_API_KEY here to try it.")]
      : failuresOf(
          error,
          "Start the agent by hand: run its `start` command and request its `ready` URL, or import its `module`.",
        );
    return outcomes.map((outcome) => ({ part: "agent", ...outcome }));
  }
}

async function probeAgent(scenarios: Scenario[], options: RunOptions, signal: AbortSignal) {
  const play = async (probe: Probe): Promise<{ prepared: PreparedSuite; played: PlayedProbe }> => {
    const prepared = prepareSuite({ ...options, apiUrl: undefined, names: [probe.scenario.name], agentOnly: true });
    return { prepared, played: await playProbe(prepared, probe, signal) };
  };
  const firstLineOf = ({ steps }: Probe) => steps.find((step) => !step.greeting)?.caller;
  const distinct = [...Map.groupBy(probesOf(scenarios), firstLineOf).values()].map(([probe]) => probe as Probe);
  const first = await play(distinct[0] as Probe);
  const { config } = agentOf({ plan: first.prepared.compiled.plan, scenario: first.played.scenario });
  if (!isBypassed(config, first.played.conversation)) return first;
  for (const probe of distinct.slice(1, GATEWAY_TRIES)) {
    const next = await play(probe);
    if (!isBypassed(config, next.played.conversation)) return next;
  }
  return first;
}
