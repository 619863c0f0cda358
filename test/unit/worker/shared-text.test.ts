import { createHash } from "node:crypto";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { Database } from "../../../worker/storage/database.ts";
import { SharedText } from "../../../worker/storage/shared-text.ts";
import { makeProject } from "../../support/project.ts";

function open() {
  const storage = new SqliteStorage(join(makeProject(), "run.sqlite"), async () => {});
  onTestFinished(() => storage.close());
  const db = new Database(storage, [[]]);
  const stored = () => db.first("SELECT total(length(text)) AS length FROM documents").length;
  return { db, shared: new SharedText(db), stored };
}

/** Text that repeats nothing. */
const noise = (seed, length) =>
  createHash("shake128", { outputLength: length / 2 })
    .update(String(seed))
    .digest("hex");

test.each([
  ["a text", () => noise(0, 100_000)],
  ["one character", () => "x".repeat(100_000)],
  ["one phrase", () => "Kayaks for hire. ".repeat(6000)],
  ["records", () => Array.from({ length: 1000 }, (_, sku) => ({ sku, text: noise(sku, 80) }))],
  ["a text with a part that differs", (n) => `${noise(1, 50_000)} ${n} ${noise(2, 50_000)}`],
])("%s is stored once for all the documents that hold it", (_, mock) => {
  const { db, shared, stored } = open();
  const documents = Array.from({ length: 30 }, (_, n) => ({ name: "n".repeat(n), mock: mock(n), n }));
  for (const [n, document] of documents.entries())
    expect(shared.put(`d${n}`, document)).toBe(JSON.stringify(document).length);
  expect(stored()).toBeLessThan(115_000);
  const restarted = new SharedText(db);
  expect(documents.map((_, n) => restarted.get(`d${n}`))).toEqual(documents);
});

test("any documents read back as they were put, in another process too", () => {
  const { db, shared } = open();
  // The two faces have the same first half, and the last has the same second half as the first.
  const parts = [
    "😀",
    "😁",
    "🈀",
    "\ud83d",
    '"\n\0',
    noise(1, 300),
    noise(2, 5000),
    "😀".repeat(2100),
    "ab".repeat(700),
  ];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 12 }).map((some) => some.join(""));
  const property = fc.property(fc.array(text, { maxLength: 4 }), (texts) => {
    for (const [n, one] of texts.entries()) shared.put(`d${n}`, one);
    for (const reader of [shared, new SharedText(db)]) expect(texts.map((_, n) => reader.get(`d${n}`))).toEqual(texts);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});

test("a document outlasts the rollback or the replacement of the one that it shares with", () => {
  const { db, shared } = open();
  const mock = noise(0, 10_000);
  const rolledBack = () => {
    shared.put("first", { mock });
    throw new Error("rolled back");
  };
  expect(() => db.transaction(rolledBack)).toThrow("rolled back");
  shared.put("second", { mock, n: 2 });
  shared.put("third", { mock, n: 3 });
  shared.put("second", {});
  const restarted = new SharedText(db);
  expect(["first", "second", "third"].map((key) => restarted.get(key))).toEqual([undefined, {}, { mock, n: 3 }]);
});

test("what is in use stays shared while more text goes by than memory holds", () => {
  const { db, shared, stored } = open();
  const documentOf = (n) => ({ mock: noise("mock", 100_000), own: noise(n, 700_000) });
  for (let n = 0; n < 7; n++) shared.put(`d${n}`, documentOf(n));
  expect(stored()).toBeLessThan(7 * 700_000 + 110_000);
  expect(new SharedText(db).get("d1")).toEqual(documentOf(1));
});

test("a compressed document takes less room, and replaces a plain one of any length, or is replaced by it", () => {
  const { db, stored } = open();
  const outline = Array.from({ length: 2000 }, (_, n) => ({ name: `café 😀 ${n}`, critical: false }));
  db.putCompressed("d", outline);
  expect(stored()).toBeLessThan(JSON.stringify(outline).length / 4);
  expect(db.get("d")).toEqual(outline);
  for (const [method, length] of [
    ["put", 2_000_000],
    ["putCompressed", 1_500_000],
    ["put", 10],
    ["putCompressed", 40_000],
  ]) {
    db[method]("d", noise(length, length));
    expect(db.get("d") === noise(length, length)).toBe(true);
  }
});
