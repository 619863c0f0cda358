import { describe, expect, test } from "vitest";
import {
  adapt,
  INITIAL_CONCURRENCY,
  limitWithinBudget,
  sharePermits,
} from "../../../../worker/scheduler/concurrency.ts";

const answer = (share, more) => ({ type: "timed", kind: "agent", share, primary: true, backoffs: 0, ...more });
const fed = (state, samples) =>
  samples.reduce((last, sample) => adapt(last, sample, { now: 0, inPlay: Math.floor(last.limit) }), state);
const rounds = (count, sample, state = INITIAL_CONCURRENCY) =>
  count === 0 ? state : rounds(count - 1, sample, fed(state, Array(Math.floor(state.limit)).fill(sample)));

describe("the limit", () => {
  test("passes 200 within three rounds of quick calls, and ends at 256", () => {
    expect([1, 2, 3, 4].map((count) => rounds(count, answer(0.2 / 60)).limit)).toEqual([16, 64, 256, 256]);
  });

  test("grows for an agent that is slow at any load", () => {
    expect(rounds(12, answer(20 / 60)).limit).toBeGreaterThan(30);
  });

  test("does not grow on the simulator's answers", () => {
    expect(rounds(3, answer(0.001, { kind: "simulator", primary: false })).limit).toBe(4);
  });

  test("halves once for a burst of 429s, and recovers gently", () => {
    const halved = fed(rounds(2, answer(0.001)), Array(30).fill({ type: "throttled", backoffs: 0 }));
    expect(halved.limit).toBe(32);
    expect(fed(halved, [{ type: "throttled", backoffs: 1 }]).limit).toBe(16);
    expect(rounds(1, answer(0.001, { backoffs: 1 }), halved).limit).toBeCloseTo(33.6);
  });

  test("shrinks when answers become slow", () => {
    expect(rounds(1, answer(0.6), rounds(2, answer(0.001))).limit).toBeLessThan(40);
  });

  test.each([0.05, 0.3, 1, 2, 5, 8, 10, 14])(
    "keeps an agent with one worker and %d s a call inside 60 s",
    (seconds) => {
      let [state, now, slowest] = [INITIAL_CONCURRENCY, 0, 0];
      const sentAt = [];
      for (let served = 0; served < 3000; served++) {
        while (sentAt.length < Math.floor(state.limit)) sentAt.push(now);
        now += seconds;
        const latency = now - sentAt.shift();
        slowest = Math.max(slowest, latency);
        state = adapt(state, answer(Math.min(1, latency / 60)), { now, inPlay: sentAt.length + 1 });
      }
      expect(slowest).toBeLessThan(60);
    },
  );
});

test("a budget allows few trials at first, then what it pays for, and never none", () => {
  const budgets = [
    { played: 0, affordable: Infinity },
    { played: 2, affordable: 100 },
    { played: 50, affordable: 7 },
    { played: 50, affordable: 0 },
  ];
  expect(budgets.map(limitWithinBudget)).toEqual([4, 10, 7, 1]);
});

test("a limit that has shrunk takes permits from the last Runners", () => {
  const loads = [0, 1, 2].map((runner) => ({ runner, trials: 5 }));
  expect([...sharePermits(7, loads).values()]).toEqual([5, 2, 0]);
});
