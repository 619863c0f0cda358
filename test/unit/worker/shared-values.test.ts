import { createHash } from "node:crypto";
import { join } from "node:path";
import * as fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { shortDigest } from "../../../core/util/digest.ts";
import { SqliteStorage } from "../../../embedded/sqlite-storage.ts";
import { Database } from "../../../worker/storage/database.ts";
import { SharedValues } from "../../../worker/storage/shared-values.ts";
import { makeProject } from "../../support/project.ts";

function open() {
  const storage = new SqliteStorage(join(makeProject(), "run.sqlite"), async () => {});
  onTestFinished(() => storage.close());
  const db = new Database(storage, [[]]);
  const stored = () => db.first("SELECT total(length(text)) AS length FROM documents").length;
  return { db, shared: new SharedValues(db), stored };
}

/** Text that repeats nothing. */
const noise = (seed, length) =>
  createHash("shake128", { outputLength: length / 2 })
    .update(String(seed))
    .digest("hex");

test.each([
  ["a text", () => noise(0, 100_000)],
  ["a text of JSON", () => JSON.stringify([noise(0, 50_000), { "]\\": noise(1, 50_000) }])],
  ["a list of records", () => Array.from({ length: 1000 }, (_, sku) => ({ sku, text: noise(sku, 80) }))],
  ["a value beside one that differs", (n) => ({ n, items: [noise(1, 50_000), n, noise(2, 50_000)] })],
])("%s is stored once for all the documents that hold it", (_, mock) => {
  const { db, shared, stored } = open();
  const documents = Array.from({ length: 30 }, (_, n) => ({ name: "n".repeat(n), mock: mock(n), n }));
  for (const [n, document] of documents.entries())
    expect(shared.put(`d${n}`, document)).toBe(JSON.stringify(document).length);
  expect(stored()).toBeLessThan(115_000);
  const restarted = new SharedValues(db);
  expect(documents.map((_, n) => restarted.get(`d${n}`))).toEqual(documents);
});

test("any document reads back as it was put, even if it looks like a reference", () => {
  const { db, shared } = open();
  const long = noise(2, 5000);
  const reference = shortDigest(JSON.stringify(long));
  const parts = [
    "😀",
    "\ud83d",
    '"',
    "\\",
    "\0",
    "[",
    "]",
    "{",
    "}",
    reference,
    `\n${reference}\n`,
    noise(1, 1500),
    long,
  ];
  const text = fc.array(fc.constantFrom(...parts), { maxLength: 4 }).map((some) => some.join(""));
  const { json } = fc.letrec((tie) => ({
    json: fc.oneof(
      { maxDepth: 4 },
      fc.oneof(text, fc.integer(), fc.constant(null)),
      fc.array(tie("json"), { maxLength: 4 }),
      fc.dictionary(text, tie("json"), { maxKeys: 4 }),
    ),
  }));
  const property = fc.property(json, (document) => {
    shared.put("d", document);
    expect(JSON.stringify(new SharedValues(db).get("d"))).toBe(JSON.stringify(document));
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
  expect(db.has(`shared:${reference}`)).toBe(true);
});

test("a missing value is an error, never a shorter document", () => {
  const { db, shared } = open();
  shared.put("d", [noise(0, 5000)]);
  db.removeStartingWith("shared:");
  expect(() => shared.get("d")).toThrow("is missing");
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
  const restarted = new SharedValues(db);
  expect(["first", "second", "third"].map((key) => restarted.get(key))).toEqual([undefined, {}, { mock, n: 3 }]);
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
