import { expect, test } from "vitest";
import { CASES, simulate } from "../../scripts/gate-simulation.ts";

test("the simulation meets its targets with a full baseline", () => {
  const [healthy, real, toZero, toFifth, toFifthOfThree] = Object.values(CASES).map((chosen) =>
    simulate(chosen, 30, 2000),
  );
  expect(Math.max(healthy.red, real.red)).toBeLessThanOrEqual(0.02);
  expect(Math.max(healthy.conversations, real.conversations)).toBeLessThanOrEqual(1.6);
  expect(toZero.red).toBeGreaterThanOrEqual(0.99);
  expect(toFifth.red).toBeGreaterThanOrEqual(0.75);
  expect(toFifthOfThree.red).toBeGreaterThanOrEqual(0.95);
});

test("a live baseline seldom blames a harmless change, and catches a break", () => {
  const [, real, toZero] = Object.values(CASES);
  expect(simulate(real, "live", 600).red).toBeLessThanOrEqual(0.02);
  expect(simulate(toZero, "live", 600).red).toBeGreaterThanOrEqual(0.99);
});
