import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { createIo } from "../../../core/net/host-io.ts";
import { newTrialState } from "../../../core/play/state.ts";
import { Secrets } from "../../../core/util/secrets.ts";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { isCheapToRestart } from "../../../worker/runner/restart-cost.ts";
import { SavedTrials } from "../../../worker/runner/saved-trials.ts";
import { changeBetween, withChange } from "../../../worker/runner/state-changes.ts";
import { Database } from "../../../worker/storage/database.ts";

const SECRET = "sk-7f3a9c1e55d0b2a4c6e8f0a1b3c5d7e9";
const secrets = new Secrets([SECRET]);
const io = createIo({}, new AbortController().signal);

/** A trial that is large enough to be saved by its changes. `restarted` gives the store of a later process. */
async function largeTrial() {
  const storage = new SqliteStorage(":memory:", async () => {});
  onTestFinished(() => storage.close());
  const db = new Database(storage, [[]]);
  const restarted = (secretKey = "key") => new SavedTrials(db, { secretKey });
  const saved = restarted();
  const state = newTrialState(io);
  const say = (text, into = saved) => {
    state.transcript.push({ role: "agent", turn: 1, text });
    return into.save(1, state, secrets);
  };
  await say("x".repeat(50_000));
  await say("early words");
  const stored = () => db.all("SELECT text FROM documents").map(({ text }) => text);
  return { state, saved, say, restarted, stored };
}

test("a change gives the next version exactly, whatever the keys and their order", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(null, 0, "a"),
      fc.array(tie("value"), { maxLength: 3 }),
      fc
        .array(fc.tuple(fc.constantFrom("a", "keep", "__proto__", "constructor"), tie("value")), { maxLength: 3 })
        .map(Object.fromEntries),
    ),
  }));
  const holds = fc.property(value, value, (before, after) => {
    const change = JSON.parse(JSON.stringify(changeBetween(before, after)));
    expect(JSON.stringify(withChange(before, change))).toBe(JSON.stringify(after));
  });
  fc.assert(holds, { seed: 1, numRuns: 3000 });
});

test("a large trial is saved by its changes, also those to earlier entries, and loads whole", async () => {
  const { state, say, restarted, stored } = await largeTrial();
  state.transcript[1].talked_over = "later";
  state.askState = { withoutFormat: true };
  await say("third");
  state.askState = undefined;
  await say("fourth");
  expect(stored().join("").length).toBeLessThan(53_000);
  const next = restarted();
  expect(await next.load(1, io)).toEqual(state);

  await say("fifth", next);
  await say("sixth", next);
  expect(await restarted().load(1, io)).toEqual(state);
  next.remove(1);
  expect(stored()).toEqual([]);
});

test.each([
  ["a secret", ({ say }) => say(SECRET)],
  ["a session", ({ state, say }) => Object.assign(state, { session: { id: SECRET.slice(-9) } }) && say("hello")],
])("once a trial holds %s, none of it is stored in the clear until it is done", async (_, reveal) => {
  const trial = await largeTrial();
  const { state, say, restarted, stored } = trial;
  await reveal(trial);
  await say("late words");
  expect(stored().join()).not.toMatch(/words|5d7e9/);
  expect(await restarted().load(1, io)).toEqual(state);
  const lost = await restarted("another key").load(1, io);
  expect(lost).toMatchObject({ transcript: [], abandoned: { conversationId: state.conversationId } });

  state.phase = "done";
  await say("bye");
  expect(stored().join()).not.toContain("5d7e9");
  expect((await restarted("another key").load(1, io)).transcript).toEqual(secrets.redact(state.transcript));
});

test.each([
  [
    true,
    [
      ["agent", 2400],
      ["judge", 2500],
    ],
    1999,
  ],
  [
    false,
    [
      ["agent", 2500],
      ["judge", 2500],
    ],
    0,
  ],
  [false, [["agent", 1]], 2000],
  [false, [["setup", 1]], 0],
  [
    false,
    [
      ["agent", 1],
      ["tool", 1],
    ],
    0,
  ],
])("cheap to restart is %s after %j and %i tokens", (isCheap, steps, tokens) => {
  const trace = steps.map(([kind, duration_ms]) => ({ kind, duration_ms }));
  const usage = { agent: { input_tokens: tokens, output_tokens: 0 } };
  expect(isCheapToRestart({ state: { trace, usage } })).toBe(isCheap);
});
