// The blocks that show a failure, an error or a problem in a file, each under the line that it points at.
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { conversationLines, type Excerpt } from "../conversation.ts";
import { type ComparisonLine, comparisonLines } from "../diff.ts";
import { clipBytes, oneLine, printable, someOf, withoutLogCommands } from "../text.ts";
import type { ExampleTrial, FailedCheck, FailureGroup } from "../view/findings.ts";
import type { ScenarioView } from "../view/scenario.ts";
import type { ErrorGroup } from "../view.ts";

/** Colours a text, or returns it as it is. */
export type Paint = (style: "red" | "green" | "yellow" | "cyan" | "dim" | "bold", text: string) => string;

export interface TerminalStyle {
  paint: Paint;
  /** Turns a path from the repository's root into one from the reader's folder. */
  showPath(path: string): string;
}

const EXCERPT: Excerpt = { entries: 30, entryBytes: 2000, resultBytes: 200 };
const SOURCE_BYTES = 300;
const SIDE_COLOURS = { failing: "red", passing: "green", neither: "dim" } as const;
const LEVEL_COLOURS = { error: "red", warning: "yellow" } as const;
type Level = keyof typeof LEVEL_COLOURS;

/** The checks that failed in one trial and its conversation, without what the gate makes of them. */
export function failedTrialLines(scenario: ScenarioView, group: FailureGroup, style: TerminalStyle): string[] {
  return [
    ...group.checks.flatMap((check) => checkLines(scenario, check, style)),
    ...exampleLines(group.example, style),
  ];
}

export function failureBlock(scenario: ScenarioView, group: FailureGroup, style: TerminalStyle): string[] {
  const { example, comparison } = group;
  const differences = comparison?.pair ? paintComparison(comparisonLines(comparison.pair, EXCERPT), style) : [];
  return [
    ...failedTrialLines(scenario, group, style),
    ...(comparison ? [`   ${oneLine(comparison.caption)}`, ...differences, ""] : []),
    `   ${oneLine(scenario.explanation)}`,
    ...closingLines(example, style),
  ];
}

export function errorBlock(group: ErrorGroup, style: TerminalStyle): string[] {
  const { paint } = style;
  const [{ scenario, error }] = group;
  const names = someOf(group.map((one) => one.scenario.name));
  return [
    `${paint("yellow", "ERROR")} ${paint("bold", oneLine(`${names}: ${error.title}`))}`,
    ...sourceLines(error.span, style),
    ...rowField(scenario.row, style),
    ...field("cause", error.message),
    "",
    ...exampleLines(error.example, style),
    ...closingLines(error.example, style),
  ];
}

export function diagnosticBlock(diagnostic: Diagnostic, style: TerminalStyle, level: Level = "error"): string[] {
  const [label, colour] = [`${level}: `, LEVEL_COLOURS[level]];
  return [
    style.paint(colour, label) + hanging(diagnostic.message, label.length),
    ...sourceLines(diagnostic, style, colour),
    ...field("hint", diagnostic.hint),
  ];
}

/** A likely mistake in a file, which does not stop a run. */
export function warningBlock(diagnostic: Diagnostic, style: TerminalStyle): string[] {
  return diagnosticBlock(diagnostic, style, "warning");
}

/** Warnings as text, each followed by a blank line. */
export function renderWarnings(warnings: Diagnostic[], style: TerminalStyle): string {
  return withoutLogCommands(warnings.map((warning) => `${warningBlock(warning, style).join("\n")}\n\n`).join(""));
}

export function paintComparison(lines: ComparisonLine[], { paint }: TerminalStyle): string[] {
  return lines.map(({ side, text }) => `   ${paint(SIDE_COLOURS[side], text)}`);
}

function checkLines({ name, row }: ScenarioView, check: FailedCheck, style: TerminalStyle): string[] {
  const { paint } = style;
  const label = check.level === "failure" ? paint("red", "FAIL") : paint("yellow", "WARN");
  return [
    `${label} ${paint("bold", oneLine(`${name}: ${check.message}`))}${check.frequency ? ` (${check.frequency})` : ""}`,
    ...sourceLines(check.span, style),
    ...rowField(row, style),
    ...field("expected", check.expected),
    ...field("actual", check.actual),
    ...check.evidence.flatMap(({ turn, quote }) => field("quoted", `"${quote}" (turn ${turn})`)),
    "",
  ];
}

function rowField(row: ScenarioView["row"], { showPath }: TerminalStyle): string[] {
  return field("row", row && `${showPath(row.file)}:${row.line}`);
}

function exampleLines(example: ExampleTrial, { paint }: TerminalStyle): string[] {
  const lines = conversationLines(example, EXCERPT).map(({ text, marked }) =>
    marked ? `${paint("red", " >")} ${text}` : `   ${paint("dim", text)}`,
  );
  return lines.length > 0 ? [...lines, ""] : [];
}

function closingLines({ notes, rerun, url }: ExampleTrial, { paint }: TerminalStyle): string[] {
  return [
    ...notes.flatMap((note) => field("note", note)),
    `   rerun: ${paint("cyan", rerun)}`,
    ...(url ? [`   trial: ${paint("cyan", oneLine(url))}`] : []),
  ];
}

function sourceLines(
  place: Omit<Diagnostic, "message">,
  { paint, showPath }: TerminalStyle,
  colour: "red" | "yellow" = "red",
): string[] {
  const { file, line, column, source } = place;
  if (file === undefined) return [];
  const gutter = " ".repeat(String(line ?? "").length);
  const position = [showPath(file), line, column].filter((part) => part !== undefined).join(":");
  const arrow = `${gutter}${paint("dim", "-->")} ${oneLine(position)}`;
  if (!source || line === undefined) return [arrow];
  const shown = clipBytes(printable(source), SOURCE_BYTES).replaceAll("\n", " ").trimEnd();
  const start = printable(source.slice(0, (column ?? 1) - 1)).length;
  const underline = start < shown.length ? " ".repeat(start) + paint(colour, "^".repeat(shown.length - start)) : "";
  const bar = paint("dim", `${gutter} |`);
  return [arrow, bar, `${paint("dim", `${line} |`)} ${shown}`, `${bar} ${underline}`];
}

function field(name: string, value: string | undefined): string[] {
  const label = `   ${name}:`.padEnd("   expected: ".length);
  return value ? [label + hanging(clipBytes(value, EXCERPT.entryBytes), label.length)] : [];
}

/** The text with every line after the first indented. */
function hanging(text: string, indent: number): string {
  return printable(text).replaceAll("\n", `\n${" ".repeat(indent)}`);
}
