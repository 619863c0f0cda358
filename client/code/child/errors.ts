// Describes what the user's code threw, in terms of the user's own files.
import { isAbsolute, relative, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { inspect, stripVTControlCharacters, types } from "node:util";

const SHOWN_FRAMES = 3;
const FRAME = /^\s+at (?:async )?(?:(?<name>.*?) \()?(?<file>.+?):(?<line>\d+):\d+\)?$/;

/** A value as a report shows it. */
export function show(value: unknown): string {
  return inspect(value, { depth: 4, breakLength: Infinity, compact: true, maxStringLength: 500 });
}

/** Whether node:assert, Chai, Vitest or Jest threw it. */
export function isAssertionError(error: unknown): error is Error & { expected?: unknown; actual?: unknown } {
  return error instanceof Error && (error.name === "AssertionError" || "matcherResult" in error);
}

export function messageOf(error: Error): string {
  return stripVTControlCharacters(error.message).trim();
}

/** The error's own words, then the lines of the user's code that led to it. */
export function describeError(error: unknown, root: string): string {
  if (!(error instanceof Error || types.isNativeError(error))) return show(error);
  const cause = error.cause instanceof Error ? ` (${messageOf(error.cause)})` : "";
  return [`${error.name}: ${messageOf(error)}${cause}`, ...ownFrames(error, root)].join("\n  ");
}

/** The first frames that are in the repository's own files. Columns are left out, since TypeScript shifts them. */
export function ownFrames(error: Error, root: string): string[] {
  const frames = String(error.stack)
    .split("\n")
    .flatMap((text) => {
      const { name, file = "", line } = FRAME.exec(text)?.groups ?? {};
      const absolute = file.startsWith("file:") ? fileURLToPath(file) : file;
      if (!isAbsolute(absolute) || absolute.startsWith(import.meta.dirname + sep)) return [];
      const parts = relative(root, absolute).split(sep);
      if (parts[0] === ".." || parts.includes("node_modules")) return [];
      const place = `${parts.join("/")}:${line}`;
      return name && /^[\w$]+$/.test(name) && name !== "_default" ? `at ${name} (${place})` : `at ${place}`;
    });
  return frames.slice(0, SHOWN_FRAMES);
}
