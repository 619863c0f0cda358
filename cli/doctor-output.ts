import type { Finding } from "../authoring/doctor/finding.ts";
import type { TerminalStyle } from "../report/terminal/findings.ts";
import { clipBytes, oneLine, plural, printable, withoutLogCommands } from "../report/text.ts";

const MARKS = {
  ok: ["green", "ok"],
  failed: ["red", "FAIL"],
  warning: ["yellow", "warn"],
  skipped: ["dim", "skip"],
} as const;
const MARK_WIDTH = 6;
const PART_WIDTH = 12;
const MESSAGE_BYTES = 3000;
const ANSWER_BYTES = 80;
const NOTICE_MS = 15_000;
const NOTICE = "Still waiting. A part that is slow or rate-limited gets as long as in a run.\n";

/** Passes the items on, and shows a notice while the next is long in coming, so that a wait does not look like a hang. */
export async function* withWaitNotices<T>(items: AsyncIterable<T>, show: (notice: string) => void): AsyncGenerator<T> {
  const start = () => setInterval(show, NOTICE_MS, NOTICE);
  let timer = start();
  try {
    for await (const item of items) {
      clearInterval(timer);
      yield item;
      timer = start();
    }
  } finally {
    clearInterval(timer);
  }
}

/** A finding's line, with its remedy beneath it. */
export function renderFinding(finding: Finding, { paint, showPath }: TerminalStyle): string {
  const { part, name, status, message, answer, remedy, file, line } = finding;
  const [colour, mark] = MARKS[status];
  const place = file && `${showPath(file)}${line ? `:${line}` : ""}`;
  const subject = name === undefined ? place && `${place}:` : `[${name}]`;
  const quote = answer === undefined ? "" : `: "${oneLine(clipBytes(answer, ANSWER_BYTES))}"`;
  const text = [
    `${subject ? `${oneLine(subject)} ` : ""}${printable(clipBytes(message, MESSAGE_BYTES)).trimEnd()}${quote}`,
    ...(remedy ? [`→ ${oneLine(remedy)}${name && place ? ` (${oneLine(place)})` : ""}`] : []),
  ].join("\n");
  const indented = withoutLogCommands(text).replaceAll("\n", `\n${" ".repeat(MARK_WIDTH + PART_WIDTH)}`);
  return `${paint(colour, mark.padEnd(MARK_WIDTH))}${part.replace("_", " ").padEnd(PART_WIDTH)}${indented}\n`;
}

export function renderTotals(findings: Finding[]): string {
  const count = (wanted: Finding["status"]) => findings.filter(({ status }) => status === wanted).length;
  const warnings = count("warning") > 0 ? `, with ${plural(count("warning"), "warning")}` : "";
  return count("failed") > 0
    ? `\n${plural(count("failed"), "check")} failed${warnings}. Fix what is marked, and run \`tableread doctor\` again.\n`
    : `\nNo check failed${warnings}. Play the scenarios with \`tableread run\`.\n`;
}
