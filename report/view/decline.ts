// How the suite did as a whole, against its baseline.
import type { RunResult, ScenarioSummary } from "../../core/types/run.ts";
import { percent, someOf } from "../text.ts";
import { whereBaselineRan } from "./category.ts";

const FELL_MOST = 5;

export interface Decline {
  /** Such as "The suite passed 80% of its trials, against 95% on main." */
  sentence: string;
  /** The names of the scenarios that fell most, with all that fell as far as the last of them. */
  fellMost: string[];
  /** Whether the gate saw the suite decline as a whole. If not, its regressions say it all. */
  isBroad: boolean;
}

/** A decline in words. `prose` and `name` are how the renderer escapes the sentence and each scenario's name. */
export function declineText({ sentence, fellMost }: Decline, prose: (text: string) => string, name = prose): string {
  const names = someOf(
    fellMost.map((one) => name(one)),
    FELL_MOST,
  );
  return prose(sentence) + (names ? ` These fell most: ${names}.` : "");
}

/** How the suite's pass rate fell, if more than one scenario is to blame for that. */
export function suiteDecline(run: RunResult): Decline | undefined {
  const { pass_rate: rates, decline } = run.baseline ?? {};
  if (!rates || percent(rates.here) === percent(rates.baseline) || rates.here > rates.baseline) return undefined;
  const regressed = run.scenarios.filter(({ change }) => change === "regressed");
  if (!decline && regressed.length < 2) return undefined;
  const fallOf = ({ baseline, pass_rate }: ScenarioSummary) =>
    baseline ? baseline.passed / (baseline.passed + baseline.failed) - (pass_rate ?? 1) : 0;
  regressed.sort((a, b) => fallOf(b) - fallOf(a));
  const least = Math.min(...regressed.slice(0, FELL_MOST).map(fallOf));
  const rate = `${run.unchanged ? "The part of the suite that was played" : "The suite"} passed ${percent(rates.here)} of its trials, against ${percent(rates.baseline)} ${whereBaselineRan(run)}.`;
  return {
    sentence:
      decline === "possible" && run.verdict === "passed" ? `${rate} That may be chance, so it does not block.` : rate,
    fellMost: regressed.filter((one) => fallOf(one) >= least).map(({ name }) => name),
    isBroad: decline !== undefined,
  };
}
