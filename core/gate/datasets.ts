// The rule for a dataset that has a `min_dataset_pass_rate`: its rows block together or not at all.
import { sum } from "../util/sums.ts";
import { againstSuiteBaseline } from "./comparison.ts";
import { type Evidence, FIRST_LOOK, type GateRules, isUnchanged, takesExtraTrials } from "./evidence.ts";
import { SCENARIO_RISK } from "./min-pass-rate.ts";
import type { PassRateModel } from "./odds.ts";
import { binomialPValue, judged, passRate } from "./statistics.ts";

export interface DatasetFinding {
  name: string;
  /** The positions of its rows among the run's scenarios. */
  rows: number[];
  /** How many trials of each row count. Failed rows get more than the others, and those would skew the rate. */
  rounds: number;
  /** A row that has no judged trial counts as failed, and an unchanged one as passing at its baseline's rate. */
  passRate: number;
  /** A row that has no baseline counts as passed, so that it cannot excuse a failure. Absent if none has one. */
  baselinePassRate?: number;
  minPassRate: number;
  /**
   * `undecided`: whether it is met depends on rows that were not judged.
   * `known_failure`: it is missed, but so it is in the baseline, and the rows are compared one by one.
   */
  status: "met" | "missed" | "undecided" | "known_failure";
  /** Whether one more trial of every row could change the status. */
  needsRound: boolean;
}

/** Judges each dataset that the run plays whole, and that has a pass rate to meet. */
export function assessDatasets(scenarios: Evidence[], model: PassRateModel, rules: GateRules): DatasetFinding[] {
  const byName = Map.groupBy(scenarios.keys(), (index) => scenarios[index]?.dataset?.name);
  return [...byName].flatMap(([name, rows]) => {
    const members = rows.map((index) => scenarios[index] as Evidence);
    return name === undefined ? [] : { name, rows, ...assessRows(members, model, rules) };
  });
}

function assessRows(rows: Evidence[], model: PassRateModel, rules: GateRules): Omit<DatasetFinding, "name" | "rows"> {
  const minPassRate = rows[0]?.dataset?.minPassRate ?? 1;
  const played = rows.filter(({ candidate }) => judged(candidate) > 0);
  const rounds = played.reduce((least, { candidate }) => Math.min(least, judged(candidate)), played[0] ? Infinity : 1);
  const trials = rows.length * rounds;
  const compared = rows.filter(({ baseline }) => judged(baseline) > 0);
  const baselineFailures = expectedFailures(compared);
  // Only passes are recorded, so counting a replay as one would hide the failures of other rows.
  const unchanged = compared.filter(isUnchanged);
  const failed = sum(played.map((row) => failuresIn(row, rounds))) + rounds * expectedFailures(unchanged);
  const atBest = { passed: trials - failed, failed };
  const rates = {
    rounds,
    minPassRate,
    passRate: ((played.length + unchanged.length) * rounds - failed) / trials,
    baselinePassRate: compared.length > 0 ? (rows.length - baselineFailures) / rows.length : undefined,
  };
  if (rates.passRate >= minPassRate) return { ...rates, status: "met", needsRound: false };
  if (passRate(atBest) >= minPassRate) return { ...rates, status: "undecided", needsRound: false };

  const canPlayMore =
    rounds < Math.min(FIRST_LOOK, rules.maxTrials) && played.every((row) => takesExtraTrials(row, rules));
  if (rules.compares && (rates.baselinePassRate ?? 1) < minPassRate) {
    const decline = againstSuiteBaseline(
      compared.filter(({ candidate }) => judged(candidate) > 0),
      model,
    );
    const status = decline === "worse" ? "missed" : "known_failure";
    return { ...rates, status, needsRound: canPlayMore && decline === "open" };
  }
  const broken = rows.filter(({ candidate }) => candidate.passed === 0 && candidate.failed >= FIRST_LOOK).length;
  const whole = { passed: Math.ceil(atBest.passed), failed: Math.floor(failed) };
  const isProved =
    (rows.length - broken) / rows.length < minPassRate || binomialPValue(whole, minPassRate) <= SCENARIO_RISK;
  return { ...rates, status: "missed", needsRound: canPlayMore && !isProved };
}

/** How many failures the rows' baselines lead one to expect in one trial of each. */
function expectedFailures(rows: Evidence[]): number {
  return sum(rows.map(({ baseline }) => 1 - passRate(baseline)));
}

/** How many of a row's first trials failed. */
export function failuresIn({ dataset }: Evidence, rounds: number): number {
  return dataset?.outcomes.slice(0, rounds).replaceAll("P", "").length ?? 0;
}
