import { expect, onTestFinished, test, vi } from "vitest";
import { withWaitNotices } from "../../../cli/doctor-output.ts";

test("a part that keeps `doctor` waiting gets notices, and a quick one none", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  async function* parts() {
    for (const seconds of [10, 10, 35])
      yield await new Promise((resolve) => setTimeout(resolve, seconds * 1000, seconds));
  }
  const shown: unknown[] = [];
  const showing = Array.fromAsync(
    withWaitNotices(parts(), () => shown.push("notice")),
    (part) => shown.push(part),
  );
  await vi.advanceTimersByTimeAsync(200_000);
  await showing;
  expect(shown).toEqual([10, 10, "notice", "notice", 35]);
});
