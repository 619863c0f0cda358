// Compares a script's length with `max_turns`. A step after the limit is never sent, so no check would see its answer.
import { staysSilent } from "../../play/caller/habits.ts";
import type { Scenario, Step } from "../../play/plan.ts";
import { LIMITS } from "../../util/limits.ts";
import type { Compilation } from "../compilation.ts";
import type { Located } from "../yaml/located.ts";

const callerSteps = ({ script }: Scenario) => script.filter((step) => !step.greeting);
const mostTurnsOf = (steps: Step[]) => steps.reduce((sum, step) => sum + (step.improvise ?? 1), 0);

/** A silent caller lets one turn pass, which counts towards `max_turns`. */
function silentTurns(scenario: Scenario): number {
  return Number(staysSilent(scenario, scenario.script.length > 1 ? [{ role: "agent", turn: 1, text: "" }] : []));
}

/** The turns that it takes to start every step, if the simulated caller is as brief as it can be. */
function fewestTurns(scenario: Scenario): number {
  return callerSteps(scenario).length + silentTurns(scenario);
}

/**
 * Returns the limit of a scenario that sets none. The default is raised only for a script that cannot fit in it,
 * because the limit is part of the fingerprint that baselines are stored under.
 */
export function defaultMaxTurns(scenario: Scenario): number {
  if (fewestTurns(scenario) <= scenario.maxTurns) return scenario.maxTurns;
  return Math.min(mostTurnsOf(callerSteps(scenario)) + silentTurns(scenario), LIMITS.turns);
}

/** Refuses a script whose last step can never be played, and warns if an `improvise` may use up its turn. */
export function checkScriptFits(scenario: Scenario, source: Located, { problems, warnings }: Compilation): void {
  const { maxTurns, name } = scenario;
  const steps = callerSteps(scenario);
  const last = steps.at(-1);
  if (!last || (steps.length === 1 && last.improvise !== undefined)) return;
  const silent = silentTurns(scenario);
  const fewest = fewestTurns(scenario);
  const most = mostTurnsOf(steps.slice(0, -1)) + silent + 1;
  const written = source.at("max_turns");
  const limit = `max_turns is ${maxTurns}${written.isSet ? ` (${written.span.file}:${written.span.line})` : ""}`;
  const hint =
    most > LIMITS.turns
      ? `shorten the script or split it, since a trial has at most ${LIMITS.turns} turns`
      : `give the scenario "${name}" max_turns: ${most}, or shorten its script`;
  if (fewest > maxTurns) {
    const message = `this step is never played: the script takes ${fewest} turns, and ${limit}`;
    problems.add({ ...(steps[maxTurns - silent] ?? last).at, message, hint });
  } else if (most > maxTurns) {
    const message = `this step may never be played: it can come as late as turn ${most}, and ${limit}`;
    warnings.add({ ...last.at, message, hint });
  }
}
