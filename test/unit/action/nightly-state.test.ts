import { expect, test } from "vitest";
import { changesMarkdown, changesSince, decodeState, encodeState } from "../../../action/publish/nightly-state.ts";

test("thousands of awkward names fit, and those left out are not called new", () => {
  const failing = Array.from({ length: 5000 }, (_, n) => `--> @語 ${n}`);
  const hidden = encodeState({ run: 1, failing });
  const scenarios = failing.map((name) => ({ name, blocking: true }));
  const changes = changesSince(decodeState(`marker\r\n${hidden}`), { scenarios });
  expect(hidden.split("-->")).toHaveLength(2);
  expect(changes).toMatchObject({ newlyFailing: [], stillFailing: failing });
  expect(Buffer.byteLength(hidden + changesMarkdown(changes))).toBeLessThan(25_000);
});

test("the state that an earlier release hid in an issue is still read, and written alike", () => {
  const state = { run: 7, lastGood: "abc", failing: ["renew"], complete: true };
  const hidden = `<!-- night:${btoa(JSON.stringify(state))} -->`;
  expect(decodeState(`<!-- tableread:0123456789abcdef -->\n${hidden}\n\nThe suite failed`)).toEqual(state);
  expect(encodeState({ run: 7, failing: ["renew"], lastGood: "abc" })).toBe(hidden);
});
