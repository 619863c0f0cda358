// How the history page names a run.
import { oneLine } from "../../text.ts";
import type { HistoryRun, RunMark } from "../../view/history.ts";
import { startTime } from "../parts.tsx";

export const MARKS: Record<RunMark, string> = {
  running: "running",
  interrupted: "interrupted",
  regrade: "regrade",
  cancelled: "cancelled",
  stopped: "stopped early",
  partial: "partial",
};

/** Such as "a1b2c3d, 2027-01-04 10:00 UTC". */
export function commitAndTime(run: HistoryRun): string {
  const commit = run.commit && `${oneLine(run.commit)}${run.dirty ? " with uncommitted changes" : ""}`;
  return [commit, startTime(run), run.mark && MARKS[run.mark]].filter(Boolean).join(", ");
}

/** Such as "Run 8 (a1b2c3d, 2027-01-04 10:00 UTC)". */
export function runLabel(run: HistoryRun): string {
  return `Run ${run.number} (${commitAndTime(run)})`;
}

const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

/** Such as "4 Jan", in UTC. */
export function dayOf({ startedAt }: HistoryRun): string {
  const date = new Date(startedAt);
  return `${date.getUTCDate()} ${MONTHS[date.getUTCMonth()]}`;
}
