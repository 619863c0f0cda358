import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { seededRandom } from "../../../core/util/random.ts";
import { CallDepth, FRESH, TOO_DEEP } from "../../../worker/cloudflare/call-depth.ts";
import { IncomingRequests } from "../../support/meters.ts";

test.each([1, 2, 3])(
  "objects that call each other at random stay shallow, and every call arrives (seed %i)",
  async (seed) => {
    const random = seededRandom(seed, "calls");
    const pause = async () => {
      while (random() < 0.7) await nextTurn();
    };
    const depths = [];
    const objects = Array.from({ length: 4 }, () => {
      const object = { incoming: new IncomingRequests() };
      object.gate = new CallDepth(() => pause().then(() => deliver(object, FRESH, FRESH, () => {})));
      return object;
    });
    async function deliver({ gate, incoming }, stated, real, handle) {
      await nextTurn();
      depths.push(real);
      await gate.receive(stated, async () => {
        const end = incoming.deliver(real);
        await handle();
        end();
      });
    }
    async function passOn(from, left, done) {
      if (left === 0) return done();
      const to = objects[Math.floor(random() * objects.length)];
      const handle = () => {
        void pause().then(() => passOn(to, left - 1, done));
        return pause();
      };
      await from.gate.send((stated) => deliver(to, stated, from.incoming.depth + 1, handle));
    }
    await Promise.all(objects.map((object) => new Promise((done) => passOn(object, 200, done))));
    expect(Math.max(...depths)).toBe(TOO_DEEP);
  },
);

test("an alarm is asked for again until one comes", async () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const askForAlarm = vi.fn();
  const gate = new CallDepth(askForAlarm);
  await gate.receive(TOO_DEEP, () => {});
  const sent = gate.send(async (depth) => depth);
  vi.advanceTimersByTime(1000);
  await gate.receive(FRESH, () => {});
  vi.advanceTimersByTime(5000);
  expect([await sent, askForAlarm.mock.calls.length]).toEqual([FRESH + 1, 2]);
});
