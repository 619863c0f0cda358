import type { ListedScenario, Look, RunState } from "../../protocol.ts";

export interface ShownScenario extends ListedScenario {
  look: Look;
  /** A line under its name. */
  remark?: string;
}

const NOT_RUN = { label: "Not run", glyph: "–", tone: "skipped" };
const SKIPPED = { ...NOT_RUN, label: "Skipped" };
const EDITED = { ...NOT_RUN, label: "Edited", glyph: "✎" };
const OUT_OF_DATE = { ...NOT_RUN, label: "Out of date", glyph: "↻" };
const RUNNING = { label: "Running", glyph: "…", tone: "running" };

/** Gives each scenario the status to show: that of the run in progress if it is in it, or else its latest. */
export function withStatuses(scenarios: ListedScenario[], run: RunState | undefined): ShownScenario[] {
  const [chosen, trials] = [run?.names && new Set(run.names), new Map(run?.trials)];
  return scenarios.map((scenario) => {
    const isInRun = run && (chosen?.has(scenario.name) ?? !scenario.skipped);
    if (!isInRun) return { ...scenario, ...latestStatus(scenario) };
    const counts = Object.entries(trials.get(scenario.name) ?? {}).filter(([, count]) => count > 0);
    const soFar = counts.map(([status, count]) => `${count} ${status}`).join(", ");
    return { ...scenario, look: RUNNING, remark: soFar ? `${soFar} so far` : undefined };
  });
}

/** A result says nothing of a scenario or an agent that has been edited since, so it does not keep its colour. */
function latestStatus({ latest, skipped }: ListedScenario): Pick<ShownScenario, "look" | "remark"> {
  if (!latest) return { look: skipped ? SKIPPED : NOT_RUN };
  if (latest.outdated) return { look: EDITED, remark: `${latest.label} before it was edited` };
  if (latest.agentChange) return { look: OUT_OF_DATE, remark: `${latest.label}, but ${latest.agentChange}` };
  return { look: latest, remark: latest.reason };
}

const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
] as const;

/** Such as "3 minutes ago". */
export function ageOf(time: string): string {
  const elapsed = Date.now() - Date.parse(time);
  const [unit, length] = UNITS.find(([, length]) => elapsed >= length) ?? [];
  return unit ? new Intl.RelativeTimeFormat("en").format(-Math.floor(elapsed / length), unit) : "just now";
}
