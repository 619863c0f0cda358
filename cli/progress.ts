import type { Progress } from "../core/result/run.ts";
import { duration } from "../report/headline.ts";
import type { Paint } from "../report/terminal.ts";
import { oneLine, plural, withoutLogCommands } from "../report/text.ts";

export interface ProgressDisplay {
  update(progress: Progress): void;
  /** Leaves the stream ready for other output. */
  close(): void;
}

type Screen = Pick<NodeJS.WriteStream, "write" | "isTTY" | "columns">;

const COLOURS = { passed: "green", failed: "red", errored: "yellow" } as const;
const CLEAR_LINE = "\r\u001b[2K";

/** A line for each finished trial, and on a terminal a running count beneath them. */
export function showProgress(screen: Screen, paint: Paint): ProgressDisplay {
  const isLive = screen.isTTY && process.env.TERM !== "dumb";
  const began = performance.now();
  let latest: Progress | undefined;
  let failures = 0;

  function draw(lines = ""): void {
    if (!isLive) return void screen.write(lines);
    const count = latest ? `${latest.cursor}/${latest.total_trials} trials` : "Starting";
    const status = [count, failures > 0 && `${failures} failed`, duration((performance.now() - began) / 1000)];
    // A status that wrapped could not be erased.
    const text = status
      .filter(Boolean)
      .join(" · ")
      .slice(0, (screen.columns || 80) - 1);
    screen.write(CLEAR_LINE + lines + paint("dim", text));
  }

  const ticker = isLive ? setInterval(draw, 100).unref() : undefined;
  return {
    update(progress) {
      const opening = latest ? "" : `Playing ${plural(progress.total_trials, "trial")}\n`;
      latest = progress;
      failures += progress.finished.filter(({ status }) => status === "failed").length;
      const lines = progress.finished.map(({ scenario, status, duration_seconds: seconds }) => {
        const name = withoutLogCommands(oneLine(scenario));
        return `  ${paint(COLOURS[status], status.padEnd(7))} ${name} ${paint("dim", `(${duration(seconds)})`)}\n`;
      });
      draw(opening + lines.join(""));
    },
    close() {
      clearInterval(ticker);
      screen.write((isLive ? CLEAR_LINE : "") + (latest ? "\n" : ""));
    },
  };
}
