import type { RunResult, RunSummary } from "../core/types/run.ts";
import { type Standing, withStanding } from "./standing.ts";
import { plural } from "./text.ts";

const STATUSES = ["passed", "failed", "flaky", "errored", "skipped"] as const;
const TALLIES: [Standing, (count: number) => string][] = [
  ["passed", (count) => `${count} passed`],
  ["regressed", (count) => `${count} regressed`],
  ["blocking", (count) => `${count} failed`],
  ["fixed", (count) => `${count} fixed`],
  ["flaky", (count) => `${count} flaky`],
  ["known_failure", (count) => plural(count, "known failure")],
  ["tolerated", (count) => `${count} failed without blocking`],
  ["errored", (count) => `${count} errored`],
  ["skipped", (count) => `${count} skipped`],
];

/** The verdict in a few words. It holds no outside text, so it needs no escaping. A summary cannot name regressions. */
export function headline(result: RunSummary | RunResult): string {
  const selected = result.passed + result.failed + result.flaky + result.errored;
  const all = plural(selected, "scenario");
  const outOf = (count: number) => `${count} of ${all}`;
  if (result.verdict === "failed") {
    const regressions = "scenarios" in result ? withStanding(result, "regressed").length : 0;
    const others = result.blocking - regressions;
    if (regressions === 0) return `${outOf(others)} failed`;
    return `${plural(regressions, "regression")}${others > 0 ? ` and ${plural(others, "other failure")}` : ""} in ${all}`;
  }
  if (result.verdict === "passed") {
    if (result.passed === selected) return `${all} passed`;
    return `${result.baseline?.scenarios ? "No regressions" : "Nothing blocks"} in ${all}`;
  }
  if (result.status === "cancelled") return "The run was cancelled";
  if (result.status !== "completed") return "The run has not finished";
  if (selected === 0) return result.skipped > 0 ? "Nothing ran: every scenario is skipped" : "Nothing ran";
  return result.errored > 0 ? `${outOf(result.errored)} could not be judged` : "The run stopped early";
}

/** Such as "22 passed" and "1 flaky", for each standing that occurs. A summary only knows statuses. */
export function tallies(result: RunSummary | RunResult): string[] {
  if (!("scenarios" in result))
    return STATUSES.filter((status) => result[status] > 0).map((status) => `${result[status]} ${status}`);
  return TALLIES.flatMap(([standing, say]) => {
    const { length } = withStanding(result, standing);
    return length > 0 ? [say(length)] : [];
  });
}

/** Such as "3 calls played as text" and "2 calls with audio". A run without voice has none. */
export function callTallies({ scenarios }: RunResult): string[] {
  const calls = scenarios.flatMap(({ trials }) => trials).filter(({ channel }) => channel === "voice");
  const audio = calls.filter(({ medium }) => medium === "audio").length;
  const say = (count: number, how: string) => (count > 0 ? [`${plural(count, "call")} ${how}`] : []);
  return [...say(calls.length - audio, "played as text"), ...say(audio, "with audio")];
}

/** Such as "compared with main (a1b2c3d)". `quote` makes a name safe. */
export function comparedWith({ baseline }: RunSummary, quote: (name: string) => string): string | undefined {
  if (!baseline?.scenarios) return undefined;
  const which = baseline.live ? "played live" : baseline.commit && quote(baseline.commit.slice(0, 7));
  return `compared with ${quote(baseline.name)}${which ? ` (${which})` : ""}`;
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
