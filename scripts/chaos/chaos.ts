import { isDeepStrictEqual } from "node:util";
import { outcomeOf, startFixture } from "./fixture.ts";
import { startEmbedded, startWorker } from "./hosts.ts";

export const HOSTS = { embedded: startEmbedded, workerd: startWorker };

/** Most of a seed's time is spent waiting out its faults. */
const SEEDS_AT_ONCE = 10;

/** Plays one suite undisturbed, then once for each seed, and gives the seeds whose outcome differs. */
export async function chaos(hostName: keyof typeof HOSTS, seeds: number[]) {
  const events: Record<string, number> = {};
  const count = (event: string) => {
    events[event] = (events[event] ?? 0) + 1;
  };
  const host = await HOSTS[hostName](count);
  async function play(seed?: number) {
    const fixture = await startFixture(seed, count);
    try {
      return outcomeOf(await host.play(fixture, seed));
    } finally {
      await fixture.close();
    }
  }
  try {
    const expected = await play();
    const differences: { seed: number; outcome: unknown }[] = [];
    const waiting = seeds.values();
    async function playWaiting() {
      for (const seed of waiting) {
        const outcome = await play(seed).catch(String);
        if (!isDeepStrictEqual(outcome, expected)) differences.push({ seed, outcome });
      }
    }
    await Promise.all(Array.from({ length: SEEDS_AT_ONCE }, playWaiting));
    return { expected, differences, events };
  } finally {
    await host.close();
  }
}
