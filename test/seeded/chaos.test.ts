import { expect, test } from "vitest";
import { chaos, HOSTS } from "../../scripts/chaos/chaos.ts";

test.each(Object.keys(HOSTS))("faults and kills change no verdict or trial on %s", async (host) => {
  const { expected, differences, events } = await chaos(host, [0, 1, 2, 4]);
  expect(expected.scenarios.map(([, status]) => status)).toEqual(["passed", "failed", "passed", "passed"]);
  expect(differences).toEqual([]);
  expect(Object.keys(events).join()).toMatch(/kill -9/);
  expect(Object.keys(events).join()).toMatch(/model/);
});
