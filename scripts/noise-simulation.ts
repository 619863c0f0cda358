// Usage: node scripts/noise-simulation.ts [RUNS]
// Measures how often a report shows a change in latency or tokens, for an agent that has changed and one that has not.
import { compareMeasures, type Measures, measuredOf } from "../core/run/measures.ts";

export interface Setting {
  scenarios: number;
  /** Of each scenario, in the run that is compared. */
  trials: number;
  /** Of each scenario, in the run that wrote the baseline last. The rest of its 30 are from earlier runs. */
  baselineTrials: number;
  /** Whether latency varies by 25% and stalls, or only varies by 10%. */
  isErratic: boolean;
  latencyFactor: number;
  tokenFactor: number;
}

const BASELINE_SIZE = 30;
const TURNS = 3;

/** The share of `runs` simulated runs whose report shows a change. */
export function shareShown(setting: Setting, runs: number): { latency: number; tokens: number } {
  let state = 1;
  // Park and Miller's generator. `seededRandom` hashes each number, which is too slow for millions.
  const random = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const lognormal = (deviation: number) =>
    Math.exp(deviation * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random()));
  // One erratic answer in 25 takes two to ten times as long.
  const turn = () => (setting.isErratic ? lognormal(0.25) * (random() < 0.04 ? 2 + 8 * random() : 1) : lognormal(0.1));
  const trial = (size: number, slowness: number, wordiness: number): Measures => ({
    latency_ms: (1000 * size * slowness * Array.from({ length: TURNS }, turn).reduce((a, b) => a + b)) / TURNS,
    // One conversation in ten takes a longer way.
    tokens: Math.round(1500 * size * wordiness * lognormal(0.08) * (random() < 0.1 ? 1.4 : 1)),
    cost_usd: null,
  });
  const shown = { latency: 0, tokens: 0 };
  for (let run = 0; run < runs; run++) {
    // A whole run is a little slower or faster than another.
    const [loadThen, loadNow] = [lognormal(0.05), lognormal(0.05)];
    const pairs = Array.from({ length: setting.scenarios }, () => {
      const size = lognormal(0.5);
      const play = (count: number, slowness: number, wordiness = 1) =>
        measuredOf(Array.from({ length: count }, () => trial(size, slowness, wordiness)));
      const earlierSamples = play(BASELINE_SIZE - setting.baselineTrials, 1).samples;
      return {
        baseline: { ...play(setting.baselineTrials, loadThen), earlierSamples },
        candidate: play(setting.trials, loadNow * setting.latencyFactor, setting.tokenFactor),
      };
    });
    const { latency_ms, tokens } = compareMeasures(pairs);
    shown.latency += Number(latency_ms?.beyond_noise);
    shown.tokens += Number(tokens?.beyond_noise);
  }
  return { latency: shown.latency / runs, tokens: shown.tokens / runs };
}

if (import.meta.main) {
  const runs = Number(process.argv[2] ?? 1000);
  const percent = (share: number) => `${(100 * share).toFixed(1)}%`;
  console.log(
    "| Scenarios | Trials | Trials in the baseline's last run | Same, erratic | Same, steady | Same tokens | 45% slower, erratic | 45% slower, steady | Twice the tokens |",
  );
  console.log(`|${"---|".repeat(9)}`);
  for (const scenarios of [1, 3, 30])
    for (const trials of [1, 5])
      for (const baselineTrials of [1, 30]) {
        const shares = [[1, 1] as const, [1.45, 2] as const].flatMap(([latencyFactor, tokenFactor]) => {
          const setting = { scenarios, trials, baselineTrials, latencyFactor, tokenFactor };
          const erratic = shareShown({ ...setting, isErratic: true }, runs);
          return [erratic.latency, shareShown({ ...setting, isErratic: false }, runs).latency, erratic.tokens];
        });
        console.log(`| ${[scenarios, trials, baselineTrials, ...shares.map(percent)].join(" | ")} |`);
      }
}
