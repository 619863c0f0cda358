import type { RunSummary } from "../core/result/run.ts";
import { plural } from "./text.ts";

const STATUSES = ["passed", "failed", "flaky", "errored", "skipped"] as const;

/** The verdict in a few words. It holds no outside text, so it needs no escaping. */
export function headline(result: RunSummary): string {
  const selected = result.passed + result.failed + result.flaky + result.errored;
  const outOf = (count: number) => `${count} of ${plural(selected, "scenario")}`;
  if (result.verdict === "failed") return `${outOf(result.blocking)} failed`;
  if (result.verdict === "passed") {
    return result.passed === selected
      ? `${plural(selected, "scenario")} passed`
      : `${outOf(result.passed)} passed, and none blocks`;
  }
  if (result.status === "cancelled") return "The run was cancelled";
  if (result.status !== "completed") return "The run has not finished";
  if (selected === 0) return result.skipped > 0 ? "Nothing ran: every scenario is skipped" : "Nothing ran";
  return result.errored > 0 ? `${outOf(result.errored)} could not be judged` : "The run stopped early";
}

/** Such as "22 passed" and "1 flaky", for each status that occurs. */
export function tallies(result: RunSummary): string[] {
  return STATUSES.filter((status) => result[status] > 0).map((status) => `${result[status]} ${status}`);
}

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  return whole < 60 ? `${seconds.toFixed(1)} s` : `${Math.floor(whole / 60)} min ${whole % 60} s`;
}
