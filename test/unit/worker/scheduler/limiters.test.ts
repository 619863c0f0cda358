import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { RequestLimiter } from "../../../../worker/scheduler/request-limiter.ts";
import { StepLimiter } from "../../../../worker/scheduler/step-limiter.ts";

/** Asks for a permit for each number of connections. `granted` lists the positions that got one. */
function acquiring(limiter, connections) {
  const granted = [];
  const permits = connections.map((count) => ({ connections: count, signal: new AbortController().signal }));
  for (const [index, permit] of permits.entries()) void limiter.acquire(permit).then(() => granted.push(index));
  return { granted, permits };
}

test("steps wait for a permit and for connections, in order", async () => {
  const limiter = new StepLimiter(5);
  const { granted, permits } = acquiring(limiter, [2.5, 2.5, 1, 1]);
  const after = async (change) => {
    change();
    await nextTurn();
    return granted.length;
  };
  expect(await after(() => limiter.setPermits(1))).toBe(1);
  expect(await after(() => limiter.setPermits(4))).toBe(2);
  expect(await after(() => limiter.release(permits[0]))).toBe(4);
  expect(granted).toEqual([0, 1, 2, 3]);
});

test("an aborted trial stops waiting for a permit", async () => {
  const controller = new AbortController();
  const waiting = new StepLimiter(5).acquire({ connections: 1, signal: controller.signal });
  controller.abort();
  await expect(waiting).resolves.toBeUndefined();
});

test("an alarm makes no more requests than its window holds, and the next alarm makes the rest", async () => {
  const limiter = new RequestLimiter({ trialsPerRunner: 5, requestsPerAlarm: 20 });
  let sent = 0;
  const closed = limiter.openWindow();
  const all = Promise.all(Array.from({ length: 25 }, () => limiter.send("outside", async () => sent++)));
  await closed;
  await nextTurn();
  expect(sent).toBe(20);
  void limiter.openWindow();
  await all;
  limiter.closeWindow();
  expect(sent).toBe(25);
});

test("requests that the host holds until the next window are counted in that one too", async () => {
  const requests = new RequestLimiter({ trialsPerRunner: 5, requestsPerAlarm: 48 });
  void requests.openWindow();
  requests.closeWindowForHeld();
  const closed = requests.openWindow();
  let sent = 0;
  for (let asked = 0; asked < 48; asked++) void requests.send("outside", async () => sent++);
  await closed;
  await new Promise((resolve) => setImmediate(resolve));
  expect(sent).toBe(43);
});
