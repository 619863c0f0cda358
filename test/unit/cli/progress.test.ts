import { expect, onTestFinished, test, vi } from "vitest";
import { showProgress } from "../../../cli/progress.ts";

const times = (length, make) => Array.from({ length }, make);

test("a log gets a line for each outcome, and not for each trial", () => {
  let log = "";
  const display = showProgress({ isTTY: false, write: (text) => (log += text) }, (_, text) => text);
  const trial = (side, status) => ({ scenario: "hours", side, status, duration_seconds: 1 });
  const finished = [...times(300, () => trial("here", "passed")), trial("here", "failed"), trial("baseline", "failed")];
  display.update({ run_id: "r", status: "running", total_trials: 302, cursor: 302, finished });
  display.close();
  expect(log.split("\n").slice(1, -2)).toEqual([
    "  passed  hours (1.0 s)",
    "  failed  hours (1.0 s)",
    "  failed  hours (baseline, 1.0 s)",
    "  and 299 more trials with the same outcomes",
  ]);
});

test("on a terminal, progress keeps a count under the finished trials and erases it at the end", () => {
  vi.stubEnv("TERM", "xterm");
  onTestFinished(() => void vi.unstubAllEnvs());
  const written = [];
  const display = showProgress({ isTTY: true, columns: 80, write: (text) => written.push(text) }, (_, text) => text);
  const finished = [{ scenario: "hours", status: "failed", duration_seconds: 1 }];
  display.update({ run_id: "r", status: "running", total_trials: 2, cursor: 1, finished });
  display.close();
  expect(written[0]).toContain("  failed  hours (1.0 s)\n1/2 trials · 1 failed · ");
  expect(written[1]).toBe("\r\u001b[2K\n");
});

test("replays are announced apart from trials, and get no line of their own", () => {
  let log = "";
  const display = showProgress({ isTTY: false, write: (text) => (log += text) }, (_, text) => text);
  const finished = [{ scenario: "hours", side: "replay", status: "failed", duration_seconds: 1 }];
  display.update({ run_id: "r", status: "running", total_trials: 4, replays: 3, cursor: 1, finished });
  display.close();
  expect(log).toBe("Replaying 3 scenarios, and playing 1 trial\n\n");
});
