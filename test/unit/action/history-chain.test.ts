import * as fc from "fast-check";
import { expect, test } from "vitest";
import { Chain } from "../../../action/history/chain.ts";

/** A cache in memory, whose entries hold the names of runs. `wait` is awaited before each step that others can see. */
function memoryCache(wait = async () => {}) {
  /** Oldest first. An entry without `runs` is only reserved. */
  const entries = new Map();
  const stored = () => [...entries].filter(([, entry]) => entry.runs);
  function job(faults = new Set()) {
    const runs = new Set();
    const chain = new Chain(
      {
        async find(prefixes) {
          await wait();
          if (faults.has("lookup")) return undefined;
          return prefixes.map((prefix) => stored().findLast(([key]) => key.startsWith(prefix))?.[0]).find(Boolean);
        },
        async merge(key) {
          await wait();
          const entry = faults.has("lookup") || faults.has("download") ? undefined : entries.get(key);
          for (const run of entry?.runs ?? []) runs.add(run);
          return entry?.manifest;
        },
        async save(key, manifest) {
          await wait();
          if (entries.has(key)) return false;
          entries.set(key, {});
          await wait();
          if (faults.has("upload")) return false;
          entries.delete(key);
          entries.set(key, { runs: [...runs], manifest });
          return true;
        },
      },
      "tableread-main",
    );
    return { runs, chain };
  }
  async function play(name, ...faults) {
    const { runs, chain } = job(new Set(faults));
    await chain.restore();
    runs.add(name);
    return chain.save();
  }
  async function history() {
    const { runs, chain } = job();
    await chain.restore();
    return [...runs].sort();
  }
  return { entries, job, play, history };
}

test("no order of overlapping jobs loses a run that was saved, whichever of their transfers fail", async () => {
  const faults = fc.array(fc.subarray(["download", "upload"]), { minLength: 2, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(fc.scheduler(), faults, fc.boolean(), async (scheduler, jobs, isNew) => {
      const { play, history } = memoryCache(() => scheduler.schedule(Promise.resolve()));
      if (!isNew) await scheduler.waitFor(play("earlier"));
      const saved = await scheduler.waitFor(Promise.all(jobs.map((some, n) => play(`job ${n}`, ...some))));
      expect(saved).toEqual(jobs.map((some) => !some.includes("upload")));
      await scheduler.waitFor(play("later"));
      const expected = [...(isNew ? [] : ["earlier"]), ...saved.flatMap((ok, n) => (ok ? `job ${n}` : [])), "later"];
      expect(await scheduler.waitFor(history())).toEqual(expected);
    }),
    { seed: 11, numRuns: 150 },
  );
});

test("a job whose first lookups failed starts no second chain, even once the first entries have expired", async () => {
  const { entries, job, play, history } = memoryCache();
  for (const name of ["a", "b", "c"]) await play(name);
  for (const key of [...entries.keys()].slice(0, -1)) entries.delete(key);

  const faults = new Set(["lookup"]);
  const { runs, chain } = job(faults);
  await chain.restore();
  runs.add("d");
  const saving = chain.save();
  await expect.poll(() => entries.size).toBe(2);
  faults.clear();
  await saving;
  expect(await history()).toEqual(["a", "b", "c", "d"]);
});

test("numbers that failed uploads left reserved do not stop the chain", async () => {
  const { entries, play, history } = memoryCache();
  await play("a");
  for (let job = 0; job < 40; job++) expect(await play("lost", "upload")).toBe(false);
  expect([...entries.keys()].filter((key) => key.startsWith("tableread-")).length).toBeLessThan(5);
  await play("b");
  expect(await history()).toEqual(["a", "b"]);
});

test("a workflow's own entry begins the chain, even if the first job cannot download it", async () => {
  const { entries, play, history } = memoryCache();
  entries.set("tableread-4242-1", { runs: ["old"], manifest: { held: [] } });
  await play("a", "download");
  await play("b", "download");
  expect(await history()).toEqual(["a", "b", "old"]);
});

test("a long chain is restored from its newest entry alone", async () => {
  const { entries, play, history } = memoryCache();
  for (let job = 0; job < 50; job++) await play(job);
  for (const entry of [...entries.values()].slice(0, -1)) entry.runs = ["read again"];
  expect(await history()).toHaveLength(50);
});
