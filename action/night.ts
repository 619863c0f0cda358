import * as z from "zod";
import type { RunResult } from "../core/types/run.ts";
import { tryParseJson } from "../core/util/json.ts";
import { byteLength, codeSpan } from "../report/text.ts";

/** As base64 they take a third of an issue's body. */
const REMEMBERED_NAME_BYTES = 16_000;
const LISTED_NAME_BYTES = 2000;

/** What one night leaves for the next, hidden in the issue, which outlives any cache. */
const night = z.object({
  /** The id of the workflow run. */
  run: z.number(),
  failing: z.array(z.string()),
  /** False when there was no room for every name. */
  complete: z.boolean(),
  lastGood: z.string().optional(),
});
export type Night = z.infer<typeof night>;

export interface Changes {
  newlyFailing: string[];
  stillFailing: string[];
  recovered: string[];
  /** They failed before, and have no verdict tonight. */
  unjudged: string[];
}

/** Base64 keeps a scenario's name from ending the comment. */
export function hideNight({ failing, ...rest }: Omit<Night, "complete">): string {
  const kept = namesWithin(failing, REMEMBERED_NAME_BYTES, JSON.stringify);
  const state: Night = { ...rest, failing: kept, complete: kept.length === failing.length };
  return `<!-- night:${Buffer.from(JSON.stringify(state)).toString("base64")} -->`;
}

/** Undefined if someone has edited it out of shape. */
export function readNight(body: string): Night | undefined {
  const [, state = ""] = /^.*\r?\n<!-- night:(\S+) -->/.exec(body) ?? [];
  return night.safeParse(tryParseJson(Buffer.from(state, "base64").toString())).data;
}

export function changesSince(before: Night | undefined, result: RunResult | undefined): Changes {
  const changes: Changes = { newlyFailing: [], stillFailing: [], recovered: [], unjudged: [] };
  const failedBefore = new Set(before?.failing);
  if (!result) return { ...changes, unjudged: [...failedBefore] };
  for (const { name, blocking, status } of result.scenarios) {
    if (blocking) {
      const isNew = !failedBefore.has(name) && before?.complete !== false;
      changes[isNew ? "newlyFailing" : "stillFailing"].push(name);
    } else if (failedBefore.has(name)) {
      changes[status === "errored" || status === "skipped" ? "unjudged" : "recovered"].push(name);
    }
  }
  return changes;
}

export function changesMarkdown({ newlyFailing, stillFailing, recovered, unjudged }: Changes): string {
  const groups = {
    "Newly failing": newlyFailing,
    "Still failing": stillFailing,
    Recovered: recovered,
    "Failed before, not judged this time": unjudged,
  };
  return Object.entries(groups)
    .filter(([, names]) => names.length > 0)
    .map(([title, names]) => {
      const shown = namesWithin(names, LISTED_NAME_BYTES, codeSpan).map(codeSpan);
      const more = names.length > shown.length ? [`${names.length - shown.length} more`] : [];
      return `- **${title} (${names.length}):** ${[...shown, ...more].join(", ")}`;
    })
    .join("\n");
}

function namesWithin(names: string[], maxBytes: number, spell: (name: string) => string): string[] {
  let room = maxBytes;
  return names.filter((name) => {
    room -= byteLength(spell(name)) + ", ".length;
    return room >= 0;
  });
}
