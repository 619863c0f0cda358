import { nextRound } from "../core/gate/extra-trials.ts";
import { decide } from "../core/gate/gate.ts";
import { judged } from "../core/gate/statistics.ts";

const repeat = (count: number, rate: number) => Array<number>(count).fill(rate);
const HEALTHY = repeat(30, 0.95);
/** gpt-4o on tau-bench's 50 airline tasks, four trials each. */
const REAL = [...repeat(14, 0), ...repeat(12, 0.25), ...repeat(10, 0.5), ...repeat(4, 0.75), ...repeat(10, 1)];

export interface Case {
  rates: number[];
  /** What the pull request does to the first scenario's pass rate. */
  fallsTo?: number;
  trials?: number;
}

export const CASES = {
  "harmless, 30 scenarios at 95%": { rates: HEALTHY },
  "harmless, 50 scenarios at real rates": { rates: REAL },
  "one of 30 falls from 95% to 0%": { rates: HEALTHY, fallsTo: 0 },
  "one falls to 20%": { rates: HEALTHY, fallsTo: 0.2 },
  "one falls to 20%, with `trials: 3`": { rates: HEALTHY, fallsTo: 0.2, trials: 3 },
  "one falls to 50%": { rates: HEALTHY, fallsTo: 0.5 },
  "harmless, 30 scenarios at 50%": { rates: repeat(30, 0.5) },
} satisfies Record<string, Case>;

/** How many trials are stored, or that they are played as the gate asks for them. */
type Baseline = number | "live";

/** Plays one pull request through the real gate, with its default settings. */
function playOnce({ rates, fallsTo, trials = 1 }: Case, stored: Baseline, random: () => number) {
  const live = stored === "live";
  const play = (tally: { passed: number; failed: number; errored: number }, count: number, rate: number) => {
    for (let played = 0; played < count; played++) tally[random() < rate ? "passed" : "failed"]++;
    return tally;
  };
  const none = () => ({ passed: 0, failed: 0, errored: 0 });
  const scenarios = rates.map((before, index) => {
    const rate = index === 0 ? (fallsTo ?? before) : before;
    return {
      rate,
      before,
      candidate: play(none(), trials, rate),
      baseline: play(none(), live ? 0 : stored, before),
      minPassRate: 0.7,
      critical: false,
    };
  });
  const policy = {
    compares: true,
    failOnAny: false,
    maxTrials: 20,
    baselineTrials: 30,
    suiteSize: rates.length,
    live,
    writesBaseline: false,
    topUpBudget: 0,
  };
  for (;;) {
    const { extraTrials } = nextRound(scenarios, policy);
    if (extraTrials.every(({ candidate, baseline }) => candidate + baseline === 0)) break;
    for (const [index, { candidate, rate, baseline, before }] of scenarios.entries()) {
      play(candidate, extraTrials[index]?.candidate ?? 0, rate);
      play(baseline, extraTrials[index]?.baseline ?? 0, before);
    }
  }
  const blocking = scenarios.map((scenario) => decide(scenario, policy).blocking);
  const conversations = scenarios.reduce(
    (sum, { candidate, baseline }) => sum + judged(candidate) + (live ? judged(baseline) : 0),
    0,
  );
  // A break counts as caught only when the broken scenario itself blocks.
  return { red: fallsTo === undefined ? blocking.includes(true) : blocking[0], conversations };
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

const BASELINES: Baseline[] = [30, 10, 5, 1, 0, "live"];
const RUNS = 10_000;

if (import.meta.main) {
  console.log(`Red runs of ${RUNS} and, in brackets, conversations per scenario, by the baseline's trials.\n`);
  console.log(`| Case | ${BASELINES.join(" | ")} |\n|${"---|".repeat(BASELINES.length + 1)}`);
  for (const [name, chosen] of Object.entries(CASES)) {
    const cells = BASELINES.map((trials) => simulate(chosen, trials, RUNS)).map(
      ({ red, conversations }) => `${(red * 100).toFixed(1)}% (${conversations.toFixed(2)})`,
    );
    console.log(`| ${name} | ${cells.join(" | ")} |`);
  }
}
