// What reports say about reuse: how many scenarios are unchanged, and what affected the others.
import type { Affected } from "../../core/types/reuse.ts";
import type { RunResult, RunSummary } from "../../core/types/run.ts";
import { clipBytes, oneLine, plural } from "../text.ts";
import { groupBy } from "./group-by.ts";

const REASON_BYTES = 300;
/** For a report that has no room for all. Each scenario's own explanation still has its cause. */
export const MAX_AFFECTED_GROUPS = 8;

/** The scenarios that were affected in the same place. */
export interface AffectedGroup {
  names: string[];
  /** Follows "affected by", as in "line 14 of the system prompt". */
  cause: string;
  /** The line in the record and in this run, for the first of the scenarios. */
  lines: string[];
  /** The config that would ignore the difference, if it looks like a timestamp or a random id. */
  ignore?: string;
}

export const IGNORE_ADVICE =
  "If that is a timestamp or a random id, it will differ in every run. To ignore it, add this under gate on the base branch:";

export function affectedCause({ kind, reason }: Affected): string {
  const brief = clipBytes(oneLine(reason), REASON_BYTES).replace(/\.$/, "");
  return {
    request: brief,
    check: `a check that failed in the replay (${brief})`,
    error: `an error in the replay (${brief})`,
  }[kind];
}

/** The largest groups come first. */
export function affectedGroups({ scenarios }: RunResult): AffectedGroup[] {
  const all = scenarios.flatMap(({ name, affected }) => (affected ? { name, ...affected } : []));
  return groupBy(all, ({ kind, reason }) => `${kind} ${reason}`)
    .sort((a, b) => b.length - a.length)
    .map((alike) => {
      const [{ before, after }] = alike;
      const patterns = [...new Set(alike.flatMap(({ ignore = [] }) => ignore))];
      return {
        names: alike.map(({ name }) => name),
        cause: affectedCause(alike[0]),
        lines: [before && `- ${oneLine(before)}`, after && `+ ${oneLine(after)}`].flatMap((line) => line || []),
        ignore: patterns.length > 0 ? `reuse_ignore: [${patterns.map((one) => `'${one}'`).join(", ")}]` : undefined,
      };
    });
}

/** Says what "unchanged" proves, and what it does not. It holds no outside text. */
export function unchangedNote({ unchanged }: RunSummary): string | undefined {
  if (!unchanged) return undefined;
  return (
    `${plural(unchanged, "scenario")} made the same model requests as on the base branch, and passed with the recorded answers. ` +
    "That cannot show a change at the model's provider, which is the nightly run's job."
  );
}
