// `npm run simulate`: plays pull requests through the real gate, with coin flips in place of an agent.
import { parseArgs } from "node:util";
import type { Evidence } from "../core/gate/evidence.ts";
import { nextRound, trialCount } from "../core/gate/extra-trials.ts";
import { assess, modelOf } from "../core/gate/gate.ts";
import type { PassRateModel } from "../core/gate/odds.ts";
import { checkEvidenceOf, tallyOf, type Window } from "../core/gate/window.ts";

const repeat = (count: number, rate: number) => Array<number>(count).fill(rate);
const HEALTHY = repeat(30, 0.95);
/** gpt-4o on tau-bench's 50 airline tasks, four trials each. */
const REAL = [...repeat(14, 0), ...repeat(12, 0.25), ...repeat(10, 0.5), ...repeat(4, 0.75), ...repeat(10, 1)];

/** A scenario's pass rate, or the pass rate of each of its checks. */
type Rate = number | number[];

export interface Case {
  /** The pass rates on the base branch. */
  rates: Rate[];
  /** What the pull request does to the first scenario. The run then counts as red only if that scenario blocks. */
  firstFallsTo?: Rate;
  /** What the pull request multiplies every pass rate by. */
  allKeep?: number;
  trials?: number;
  /** With reuse: how many scenarios, from the first, the pull request affects. The others' replays pass. */
  affected?: number;
}

export const CASES = {
  "Harmless: 30 scenarios at 95%": { rates: HEALTHY },
  "Harmless: 50 at real rates": { rates: REAL },
  "Harmless: 30 at 50%": { rates: repeat(30, 0.5) },
  "All 50 fall from 95% to 80%": { rates: repeat(50, 0.95), allKeep: 80 / 95 },
  "All 200 fall from 95% to 85%": { rates: repeat(200, 0.95), allKeep: 85 / 95 },
  "One of 30 falls from 95% to 0%": { rates: HEALTHY, firstFallsTo: 0 },
  "One falls to 20%": { rates: HEALTHY, firstFallsTo: 0.2 },
} satisfies Record<string, Case>;

const FIFTY = repeat(50, 0.95);

export const REUSE_CASES = {
  "The model sees no change": { rates: FIFTY, affected: 0 },
  "5 affected, harmless": { rates: FIFTY, affected: 5 },
  "5 affected, and one falls to 20%": { rates: FIFTY, affected: 5, firstFallsTo: 0.2 },
  "5 affected, and one falls to 50%": { rates: FIFTY, affected: 5, firstFallsTo: 0.5 },
  "5 affected, and one falls to 0%": { rates: FIFTY, affected: 5, firstFallsTo: 0 },
  "15 affected, harmless": { rates: FIFTY, affected: 15 },
  "All affected, harmless": { rates: FIFTY, affected: 50 },
} satisfies Record<string, Case>;

export const MORE_CASES = {
  "Harmless: 1 scenario at 70%": { rates: [0.7] },
  "Harmless: 5 at 70%": { rates: repeat(5, 0.7) },
  "Harmless: 25 at 100% and 5 at 50%": { rates: [...repeat(25, 1), ...repeat(5, 0.5)] },
  "Harmless: 40, spread from 50% to 100%": { rates: Array.from({ length: 40 }, (_, step) => 0.5 + step / 80) },
  "Harmless: 20 with four checks at 85%": { rates: Array<Rate>(20).fill(repeat(4, 0.85)) },
  "All real rates fall by three tenths": { rates: REAL, allKeep: 0.7 },
  "One falls to 20%, with `trials: 3`": { rates: HEALTHY, firstFallsTo: 0.2, trials: 3 },
  "One falls to 50%": { rates: HEALTHY, firstFallsTo: 0.5 },
  "A known failure breaks a second check": { rates: [[0, 0.95], ...HEALTHY.slice(1)], firstFallsTo: [0, 0] },
} satisfies Record<string, Case>;

/** How many trials are stored, or that they are played as the gate asks for them. */
type Baseline = number | "live";

/** Adds trials to a window, in which each check passes at its own rate. */
function play(trials: Required<Window>, count: number, rates: number[], random: () => number): void {
  for (let played = 0; played < count; played++) {
    const failed = rates.flatMap((rate, check) => (random() < rate ? [] : `${check}`));
    trials.window += failed.length > 0 ? "F" : "P";
    if (failed.length > 0) trials.failures.push({ failed, ungraded: [] });
  }
}

/** Plays one pull request through the real gate, with its default settings. */
function playOnce(chosen: Case, stored: Baseline, random: () => number) {
  const { rates, firstFallsTo, allKeep = 1, trials = 1, affected } = chosen;
  const live = stored === "live";
  const policy = {
    ...{ compares: true, live, failOnAny: false, writesBaseline: false },
    ...{ maxTrials: 20, baselineTrials: 30, topUpBudget: 0, suiteSize: rates.length },
  };
  const scenarios = rates.map((rate, index) => ({
    before: [rate].flat(),
    after: [(index === 0 ? firstFallsTo : undefined) ?? rate].flat().map((one) => one * allKeep),
    candidate: { window: "", failures: [] },
    baseline: { window: "", failures: [] },
  }));
  const evidenceOf = ({ candidate, baseline, before }: (typeof scenarios)[number], index: number): Evidence => ({
    replay: affected === undefined ? undefined : index < affected ? "affected" : "unchanged",
    candidate: tallyOf(candidate),
    baseline: tallyOf(baseline),
    failedChecks: checkEvidenceOf(candidate, baseline),
    checkCount: before.length,
    minPassRate: 0.7,
    critical: false,
  });

  const firstTrials = affected === undefined ? trials : 0;
  let extraTrials = scenarios.map(() => ({ candidate: firstTrials, baseline: live ? 0 : stored }));
  let conversations = firstTrials * rates.length;
  let model: PassRateModel | undefined;
  for (;;) {
    for (const [index, { candidate, after, baseline, before }] of scenarios.entries()) {
      play(candidate, extraTrials[index]?.candidate ?? 0, after, random);
      play(baseline, extraTrials[index]?.baseline ?? 0, before, random);
    }
    const evidence = scenarios.map(evidenceOf);
    if (live || !model) model = modelOf(evidence);
    const assessment = assess(evidence, policy, model);
    ({ extraTrials } = nextRound(evidence, assessment, policy));
    conversations += trialCount(extraTrials);
    if (trialCount(extraTrials) > 0) continue;
    const blocking = assessment.decisions.map((decision) => decision.blocking);
    return { red: firstFallsTo === undefined ? blocking.includes(true) : blocking[0], conversations };
  }
}

export function simulate(chosen: Case, baseline: Baseline, runs: number, seed = 1) {
  let state = seed;
  // A 32-bit linear congruential generator: enough for coin flips, and the same on every machine.
  const random = () => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return state / 2 ** 32;
  };
  const played = Array.from({ length: runs }, () => playOnce(chosen, baseline, random));
  return {
    red: played.filter((run) => run.red).length / runs,
    conversations: played.reduce((sum, run) => sum + run.conversations, 0) / runs / chosen.rates.length,
  };
}

function printTable(cases: Record<string, Case>, baselines: Baseline[], runs: number): void {
  console.log(`\n| Case | ${baselines.join(" | ")} |\n|${"---|".repeat(baselines.length + 1)}`);
  for (const [name, chosen] of Object.entries(cases)) {
    const cells = baselines
      .map((trials) => simulate(chosen, trials, runs))
      .map(({ red, conversations }) => `${(red * 100).toFixed(1)}% (${conversations.toFixed(2)})`);
    console.log(`| ${name} | ${cells.join(" | ")} |`);
  }
}

if (import.meta.main) {
  const { values } = parseArgs({ options: { runs: { type: "string", default: "10000" }, more: { type: "boolean" } } });
  const runs = Number(values.runs);
  console.log(`Red runs of ${runs} and, in brackets, conversations per scenario, by the baseline's trials.`);
  if (values.more) {
    printTable(MORE_CASES, [30, 10, 3], runs);
    printTable(CASES, [1, 0, "live"], runs);
  } else {
    printTable(CASES, [30, 10, 3], runs);
    console.log("\nWith reuse, and 50 scenarios at 95%.");
    printTable(REUSE_CASES, [30, 10, 3], runs);
  }
}
