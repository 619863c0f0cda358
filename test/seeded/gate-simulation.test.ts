import { expect, test } from "vitest";
import { CASES, MORE_CASES, REUSE_CASES, simulate } from "../../scripts/gate-simulation.ts";

const [HEALTHY, REAL, HALF, FIFTY, TWO_HUNDRED, TO_ZERO, TO_FIFTH] = Object.values(CASES);

test.each([
  { baseline: 30, falseReds: 0.01, broad: 0.97, toZero: 0.99, toFifth: 0.77 },
  { baseline: 10, falseReds: 0.02, broad: 0.95, toZero: 0.99, toFifth: 0.75 },
  { baseline: 3, falseReds: 0.03, broad: 0.9, toZero: 0.97, toFifth: 0.4 },
])("the simulation meets its targets with a baseline of $baseline trials", (wanted) => {
  const run = (chosen, runs = 1000) => simulate(chosen, wanted.baseline, runs);
  const [healthy, real, half] = [run(HEALTHY), run(REAL, 500), run(HALF, 500)];
  expect(Math.max(healthy.red, real.red, half.red)).toBeLessThanOrEqual(wanted.falseReds);
  expect(healthy.conversations).toBeLessThanOrEqual(1.4);
  expect(real.conversations).toBeLessThanOrEqual(2.6);
  expect(Math.min(run(FIFTY).red, run(TWO_HUNDRED, 200).red)).toBeGreaterThanOrEqual(wanted.broad);
  expect(run(TO_ZERO).red).toBeGreaterThanOrEqual(wanted.toZero);
  expect(run(TO_FIFTH).red).toBeGreaterThanOrEqual(wanted.toFifth);
});

test("more trials catch a partial break, and a known failure hides no other", () => {
  expect(simulate(MORE_CASES["One falls to 20%, with `trials: 3`"], 30, 1000).red).toBeGreaterThanOrEqual(0.95);
  expect(simulate(MORE_CASES["A known failure breaks a second check"], 30, 300).red).toBeGreaterThanOrEqual(0.99);
});

test("a live baseline seldom blames a harmless change, and catches a break", () => {
  expect(simulate(REAL, "live", 300).red).toBeLessThanOrEqual(0.02);
  expect(simulate(TO_ZERO, "live", 600).red).toBeGreaterThanOrEqual(0.99);
});

test("with reuse, a change costs only what it affects, and a partial break is caught more often", () => {
  const [unseen, harmless, toFifth, toHalf] = Object.values(REUSE_CASES)
    .slice(0, 4)
    .map((chosen) => simulate(chosen, 30, 1500));
  expect(unseen).toEqual({ red: 0, conversations: 0 });
  expect(harmless.red).toBeLessThanOrEqual(0.01);
  expect(Math.max(harmless.conversations, toFifth.conversations, toHalf.conversations)).toBeLessThanOrEqual(0.5);
  expect(toFifth.red).toBeGreaterThanOrEqual(0.95);
  expect(toHalf.red).toBeGreaterThanOrEqual(0.6);
});
