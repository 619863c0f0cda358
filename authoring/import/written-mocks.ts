import { fieldOf, recordsOf } from "../../core/tools/choose.ts";
import { EVERY_TOOL, type Mock, type MockStore, mayGoLive } from "../../core/tools/mock.ts";
import type { MockKeys } from "../../core/tools/schema.ts";
import { isObject, type JsonObject } from "../../core/util/json.ts";
import { verbatim } from "../../core/util/templates.ts";

/**
 * A corrected agent may call other tools, or the same ones with other arguments. So the scenario's own mocks stay
 * wherever the recorded results could not answer that. Files are written out, and nothing goes live.
 */
export function withOriginalMocks(
  recorded: Record<string, MockKeys>,
  originals: Record<string, Mock>,
  store: MockStore | undefined,
) {
  const kept = Object.entries(originals).filter(
    ([tool, mock]) =>
      tool !== EVERY_TOOL && !mayGoLive(mock) && (!Object.hasOwn(recorded, tool) || answersByCall(mock)),
  );
  return { ...recorded, ...Object.fromEntries(kept.map(([tool, mock]) => [tool, written(mock, store?.files ?? {})])) };
}

function answersByCall({ cases, sequence, lookup, delayMs, returns, error }: Mock): boolean {
  return Boolean(cases || sequence || lookup || delayMs) || /\{\{\s*args\b/.test(JSON.stringify([returns, error]));
}

function written(mock: Mock, files: MockStore["files"]): MockKeys {
  if (mock.shared) return { use: mock.shared };
  return { ...formOf(mock, files), ...(mock.delayMs && { delay_ms: mock.delayMs }) };
}

function formOf(
  { auto, sequence, cases, lookup, file, error, returns = null }: Mock,
  files: MockStore["files"],
): MockKeys {
  if (auto) return { use: "auto" };
  if (sequence) return { sequence: sequence.map((inner) => written(inner, files)) };
  if (cases)
    return { cases: cases.map((inner) => ({ when: inner.when, after: inner.after, ...written(inner, files) })) };
  if (lookup) {
    const records = recordsOf(files[lookup.file] ?? []).filter(isObject);
    const keyOf = (record: JsonObject) =>
      Object.fromEntries(lookup.by.map((name) => [name, fieldOf(record, name) ?? null]));
    const found = records.map((record) => verbatim({ when: keyOf(record), returns: record }));
    return { cases: [...found, ...(lookup.otherwise ? [written(lookup.otherwise, files)] : [])] };
  }
  if (file !== undefined) return { returns: verbatim(files[file] ?? null) };
  return error === undefined ? { returns } : { error };
}
