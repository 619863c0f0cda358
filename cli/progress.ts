import type { RunListener } from "../client/types.ts";
import type { CallEstimate } from "../core/types/estimate.ts";
import type { Progress } from "../core/types/run.ts";
import type { Paint } from "../report/terminal/index.ts";
import { duration, oneLine, plural, withoutLogCommands } from "../report/text.ts";
import { realCallsNotice } from "../report/view/estimate.ts";

export interface ProgressDisplay {
  update(progress: Progress): void;
  countGraded: NonNullable<RunListener["onGraded"]>;
  /** Says at once what real calls the run is about to place. */
  announceCalls(estimate: CallEstimate): void;
  /** Shows a text under the lines of the next update. */
  add(text: string): void;
  /** Leaves the stream ready for other output. */
  close(): void;
}

type Screen = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns">;

const COLOURS = { passed: "green", failed: "red", errored: "yellow" } as const;
const CLEAR_LINE = "\r\u001b[2K";

const COUNT_INTERVAL_MS = 10_000;

/**
 * Shows a run's progress: a line for each scenario's or dataset's first pass, failure or error, for the agent and for a live baseline.
 * Other trials are only counted. A terminal shows the count below the lines, and a log gets it every few seconds.
 */
export function showProgress(screen: Screen, paint: Paint): ProgressDisplay {
  const isLive = screen.isTTY && process.env.TERM !== "dumb";
  const began = performance.now();
  let latest: Progress | undefined;
  let count = "Starting";
  let failures = 0;
  let repeats = 0;
  let wasExtended = false;
  let wroteAt = began;
  let added = "";
  const seen = new Set<string>();

  function draw(lines = ""): void {
    if (!isLive) {
      if (!lines && performance.now() - wroteAt < COUNT_INTERVAL_MS) return;
      wroteAt = performance.now();
      return void screen.write(lines || `  ${count}\n`);
    }
    const status = [count, failures > 0 && `${failures} failed`, duration((performance.now() - began) / 1000)];
    // Keep the status to one row, since only one row is erased.
    const text = status
      .filter(Boolean)
      .join(" · ")
      .slice(0, (screen.columns || 80) - 1);
    screen.write(CLEAR_LINE + lines + paint("dim", text));
  }

  const ticker = isLive ? setInterval(draw, 100).unref() : undefined;
  return {
    update(progress) {
      const opening = latest ? "" : `${openingOf(progress)}\n`;
      // The first count is what was announced, so any more are announced too, once.
      const hasGrown = latest !== undefined && !wasExtended && progress.total_trials > latest.total_trials;
      const why = progress.replays
        ? "for the affected scenarios or to settle a failure"
        : "to settle a failure or fill the baseline";
      const more = hasGrown ? `Playing ${progress.total_trials - (latest?.total_trials ?? 0)} more, ${why}\n` : "";
      wasExtended ||= hasGrown;
      latest = progress;
      count = `${progress.cursor}/${progress.total_trials} trials`;
      // The report says what the replays showed.
      const trials = progress.finished.filter(({ side }) => side !== "replay");
      failures += trials.filter(({ side, status }) => side !== "baseline" && status === "failed").length;
      const lines = trials.map(({ scenario, dataset, side, status, duration_seconds: seconds }) => {
        const key = `${side} ${status} ${dataset ?? scenario}`;
        if (seen.has(key)) {
          repeats++;
          return "";
        }
        seen.add(key);
        const detail = `(${side === "baseline" ? "baseline, " : ""}${duration(seconds)})`;
        const name = withoutLogCommands(oneLine(scenario));
        return `  ${paint(COLOURS[status], status.padEnd(7))} ${name} ${paint("dim", detail)}\n`;
      });
      draw(opening + lines.join("") + (added && `${added}\n`) + more);
      added = "";
    },
    countGraded({ graded, failed, total }) {
      count = `${graded}${total ? `/${total}` : ""} conversations`;
      failures = failed;
      // A terminal is drawn by the ticker, and not thousands of times a second.
      if (!isLive) draw();
    },
    announceCalls(estimate) {
      draw(`${paint("yellow", realCallsNotice(estimate))}\n`);
    },
    add(text) {
      added += `\n${text.trimEnd()}\n`;
    },
    close() {
      clearInterval(ticker);
      const rest =
        repeats > 0 ? `  ${paint("dim", `and ${plural(repeats, "more trial")} with the same outcomes`)}\n` : "";
      screen.write((isLive ? CLEAR_LINE : "") + rest + (latest ? "\n" : ""));
    },
  };
}

function openingOf({ total_trials, replays }: Progress): string {
  if (!replays) return `Playing ${plural(total_trials, "trial")}`;
  const live = total_trials - replays;
  return `Replaying ${plural(replays, "scenario")}${live > 0 ? `, and playing ${plural(live, "trial")}` : ""}`;
}
