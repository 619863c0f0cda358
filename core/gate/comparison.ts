// The rule for comparing with a baseline: a fall is proved once its odds are high, and pursued while they lean that way.
import {
  type CheckEvidence,
  type Evidence,
  FIRST_LOOK,
  type Finding,
  type GateRules,
  MAX_ERRORS,
  SHORTEST_BASELINE,
  type Sides,
} from "./evidence.ts";
import { LARGE_FALLS, PassRateModel, SMALL_FALLS } from "./odds.ts";
import { judged, passRate } from "./statistics.ts";

/** The odds that prove a scenario's fall, for each scenario of the suite: any of them could be the unlucky one. */
const SCENARIO_PROOF = 60;
/** A smaller suite is treated as this large, or its single scenarios would be red by chance too often. */
const SMALLEST_SUITE = 5;
/** The odds above which a scenario gets more trials. */
const SCENARIO_SUSPICION = 1.4;
/** A scenario that is back at this share of its baseline's pass rate gets no more trials, since only large falls are sought. */
const RECOVERED = 0.75;
/** The number of trials that the odds are tuned for. A lower `max_trials` can leave a real fall unproved. */
const ENOUGH_TRIALS = 20;

/** The odds that prove a decline of the whole suite, and those above which every scenario gets another trial. */
export const SUITE_PROOF = 30;
const SUITE_SUSPICION = 1;
/** The most trials that every scenario is played for on the suite's account. */
export const MAX_SUITE_TRIALS = 8;
/** Fewer scenarios are judged only one by one. */
const FEWEST_FOR_DECLINE = 3;

const ANY_FALL = [...SMALL_FALLS, ...LARGE_FALLS];

const proofFor = (suiteSize: number) => SCENARIO_PROOF * Math.max(SMALLEST_SUITE, suiteSize);

export interface ScenarioComparison {
  finding: Finding;
  /** Whether something that the baseline passes seems to have fallen under `min_pass_rate`. */
  suspectsBreak: boolean;
  /** The checks that are worse, in a scenario whose baseline has failures of its own. */
  worseChecks: CheckEvidence[];
}

/** Tests whether a scenario, or any one of its checks, passes less often than in its baseline. */
export function againstBaseline(evidence: Evidence, model: PassRateModel, rules: GateRules): ScenarioComparison {
  const { candidate, baseline, minPassRate, failedChecks = [], checkCount = 0 } = evidence;
  const oddsOf = (sides: Sides) =>
    sides.candidate.failed > 0 && judged(sides.baseline) > 0 ? model.oddsOfFall(sides) : 0;
  const proof = proofFor(rules.suiteSize);
  const whole = { sides: evidence as Sides, odds: oddsOf(evidence), proof };
  const checks = failedChecks.map((sides) => ({
    sides,
    odds: oddsOf(sides),
    proof: proof * Math.max(checkCount, failedChecks.length),
  }));

  const isBreak = (sides: Sides) => passRate(sides.baseline) >= minPassRate && passRate(sides.candidate) < minPassRate;
  const isBeforeFirstLook = judged(candidate) < FIRST_LOOK;
  const suspects = [whole, ...checks].filter(
    ({ sides, odds }) => odds > SCENARIO_SUSPICION || (isBeforeFirstLook && isBreak(sides)),
  );
  const suspectsBreak = suspects.some(({ sides }) => isBreak(sides));
  const isProved = !isBeforeFirstLook && suspects.some(({ odds, proof }) => odds >= proof);
  const isPursued = suspects.some(
    ({ sides }) => isBeforeFirstLook || passRate(sides.candidate) < RECOVERED * passRate(sides.baseline),
  );
  const baselineCanGrow = rules.live && judged(baseline) < rules.baselineTrials && baseline.errored < MAX_ERRORS;

  let finding: Finding = "fine";
  if (isProved) finding = "worse";
  else if (isPursued && (judged(candidate) < rules.maxTrials || baselineCanGrow)) finding = "open";
  else if (isPursued && suspectsBreak && judged(candidate) < ENOUGH_TRIALS) finding = "worse";

  const worseChecks = checks.filter(({ sides, odds, proof }) => odds >= proof || (suspectsBreak && isBreak(sides)));
  return { finding, suspectsBreak, worseChecks: worseChecks.map(({ sides }) => sides) };
}

/** Tests whether these scenarios together pass less often than in their baselines. */
export function againstSuiteBaseline(scenarios: Sides[], model: PassRateModel): Finding {
  if (scenarios.length < FEWEST_FOR_DECLINE || scenarios.every(({ candidate }) => candidate.failed === 0))
    return "fine";
  const odds = model.oddsOfDecline(scenarios);
  if (odds >= SUITE_PROOF) return "worse";
  return odds > SUITE_SUSPICION ? "open" : "fine";
}

/** Whether a decline of any size is proved, for trials that are all there will be. */
export function hasDeclined(scenarios: Sides[]): boolean {
  return new PassRateModel(scenarios.map(({ baseline }) => baseline)).oddsOfDecline(scenarios, ANY_FALL) >= SUITE_PROOF;
}

/** For each scenario, whether its fall is proved, for trials that are all there will be. */
export function provedFalls(scenarios: Sides[]): boolean[] {
  const model = new PassRateModel(scenarios.map(({ baseline }) => baseline));
  const isTested = ({ candidate, baseline }: Sides) =>
    judged(candidate) >= FIRST_LOOK && judged(baseline) >= SHORTEST_BASELINE;
  return scenarios.map((sides) => isTested(sides) && model.oddsOfFall(sides) >= proofFor(scenarios.length));
}
