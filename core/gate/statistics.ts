export interface Counts {
  passed: number;
  failed: number;
}

/** How many trials got a verdict. Errored trials do not count. */
export const judged = ({ passed, failed }: Counts) => passed + failed;
export const passRate = (counts: Counts) => counts.passed / judged(counts);
/** Swaps passes and failures, so that a test for "worse" tests for "better". */
export const flipped = ({ passed, failed }: Counts): Counts => ({ passed: failed, failed: passed });

const logFactorials = [0];

function logFactorial(n: number): number {
  for (let next = logFactorials.length; next <= n; next++)
    logFactorials.push((logFactorials[next - 1] as number) + Math.log(next));
  return logFactorials[n] as number;
}

const logChoose = (n: number, k: number) => logFactorial(n) - logFactorial(k) - logFactorial(n - k);

/** Fisher's exact test, one-sided: the chance that `candidate` passes this seldom if both sides are the same agent. */
export function fisherPValue(candidate: Counts, baseline: Counts): number {
  const [passed, failed, drawn] = [
    candidate.passed + baseline.passed,
    candidate.failed + baseline.failed,
    judged(candidate),
  ];
  let chance = 0;
  for (let passes = Math.max(0, drawn - failed); passes <= candidate.passed; passes++) {
    chance += Math.exp(
      logChoose(passed, passes) + logChoose(failed, drawn - passes) - logChoose(passed + failed, drawn),
    );
  }
  return Math.min(1, chance);
}

/** The binomial test, one-sided: the chance of this few passes from an agent whose true pass rate is `rate`. */
export function binomialPValue(counts: Counts, rate: number): number {
  if (counts.failed === 0 || rate === 0) return 1;
  if (rate === 1) return 0;
  const trials = judged(counts);
  let chance = 0;
  for (let passes = 0; passes <= counts.passed; passes++) {
    chance += Math.exp(logChoose(trials, passes) + passes * Math.log(rate) + (trials - passes) * Math.log(1 - rate));
  }
  return Math.min(1, chance);
}

const Z_95 = 1.959964;

/** Wilson's 95% interval for the pass rate. Unlike the normal approximation, it works at 0% and 100%. */
export function passRateInterval(counts: Counts): [number, number] {
  const [trials, rate] = [judged(counts), passRate(counts)];
  const spread = Z_95 ** 2 / trials;
  const margin = Z_95 * Math.sqrt((rate * (1 - rate)) / trials + spread / (4 * trials));
  const bound = (sign: number) => Number(((rate + spread / 2 + sign * margin) / (1 + spread)).toFixed(4)) || 0;
  return [bound(-1), bound(1)];
}

const MAX_K = 20;

/** For k = 1, 2, …: the chance that k trials drawn from those played all pass. */
export function passHatK({ passed, failed }: Counts): number[] {
  let chance = 1;
  return Array.from({ length: Math.min(passed + failed, MAX_K) }, (_, drawn) => {
    chance *= Math.max(0, passed - drawn) / (passed + failed - drawn);
    return chance;
  });
}
