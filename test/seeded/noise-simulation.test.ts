import { expect, test } from "vitest";
import { shareShown } from "../../scripts/noise-simulation.ts";

test.each([
  { scenarios: 1, trials: 5 },
  { scenarios: 3, trials: 1 },
  { scenarios: 30, trials: 1 },
])("with $scenarios scenarios of $trials trials, chance is seldom shown and a real change mostly is", (sizes) => {
  const shown = (isErratic, latencyFactor, tokenFactor) =>
    shareShown({ ...sizes, baselineTrials: 1, isErratic, latencyFactor, tokenFactor }, 1000);
  expect(Math.max(...Object.values(shown(true, 1, 1)))).toBeLessThanOrEqual(0.02);
  expect(Math.min(...Object.values(shown(false, 1.45, 2)))).toBeGreaterThanOrEqual(0.9);
});
