import type { Diagnostic } from "../../core/types/diagnostic.ts";
import type { RunResult } from "../../core/types/run.ts";
import { answerTally, regressionDiff } from "../changes.ts";
import { conversationLines, type Excerpt } from "../conversation.ts";
import {
  AT_FAULT,
  errorGroups,
  type Finding,
  type FindingGroup,
  failureGroups,
  findings,
  frequency,
  needsAttention,
  passingNotes,
  someOf,
  stopReason,
  trialNotes,
  unfinished,
} from "../findings.ts";
import { callTallies, comparedWith, duration, headline, tallies } from "../headline.ts";
import { rerunCommand, type Viewpoint } from "../rerun.ts";
import { missingBaseline, ruling } from "../standing.ts";
import { clipBytes, oneLine, plural, printable, withoutLogCommands } from "../text.ts";
import { findingUrl } from "../trial-links.ts";
import { usageFacts, usageShift } from "../usage.ts";
import { answerReport, paintDiff, standingLines } from "./changes.ts";

export type Paint = (style: "red" | "green" | "yellow" | "cyan" | "dim" | "bold", text: string) => string;

export interface TerminalOptions extends Viewpoint {
  /** Without it there is no colour. */
  paint?: Paint;
}

const EXCERPT: Excerpt = { entries: 30, entryBytes: 2000 };
const SOURCE_BYTES = 300;
const VERDICT_COLOURS = { passed: "green", failed: "red", errored: "yellow" } as const;
const unpainted: Paint = (_style, text) => text;

/** Failures and errors, then the verdict, which comes last because that is where a terminal leaves the eye. */
export function renderTerminal(result: RunResult, options: TerminalOptions = {}): string {
  const { paint = unpainted } = options;
  const all = findings(result);
  const left = unfinished(result).map(({ name }) => oneLine(name));
  const remarks = [missingBaseline(result, oneLine) ?? [], result.notes].flat();
  const asides = [
    ...remarks.map((note) => `${paint("cyan", "NOTE")} ${oneLine(note)}`),
    ...passingNotes(result).map(
      ({ note, names }) => `${paint("cyan", "NOTE")} ${oneLine(`${someOf(names)}: ${note}`)}`,
    ),
    ...result.scenarios
      .filter(({ status }) => status === "skipped")
      .map(({ name, skip_reason: why }) => `${paint("dim", "SKIP")} ${oneLine(why ? `${name}: ${why}` : name)}`),
    ...(left.length > 0 ? [`Not finished: ${someOf(left)}`] : []),
    ...(result.stopped ? [`Stopped early: ${oneLine(stopReason(result) ?? "")}`] : []),
  ];
  const facts = [
    [
      ...tallies(result),
      ...callTallies(result),
      comparedWith(result, oneLine),
      duration(result.duration_seconds),
      `seed ${result.seed}`,
    ],
    [answerTally(result)],
    usageFacts(result.usage),
    [usageShift(result)],
  ].map((line) => line.filter(Boolean).join(" · "));
  const verdict = [
    paint("bold", paint(VERDICT_COLOURS[result.verdict], headline(result))),
    ...facts.filter(Boolean).map((line) => paint("dim", line)),
    ...(result.run_url ? [`Full results: ${paint("cyan", oneLine(result.run_url))}`] : []),
  ];
  // Whoever picks scenarios out is looking into them, and wants even a failure that does not block in full.
  const failures = failureGroups(result.filtered ? all : all.filter(needsAttention));
  return finish([
    ...[...failures, ...errorGroups(all)].map((group) => groupLines(result, group, options)),
    answerReport(result, paint),
    standingLines(result, paint, options.showPath),
    asides,
    verdict,
  ]);
}

/** One group of findings alone, for a format that has a place for each scenario. */
export function renderFindings(result: RunResult, group: FindingGroup): string {
  return finish([groupLines(result, group, {})]);
}

export function renderDiagnostics(diagnostics: Diagnostic[], options: TerminalOptions = {}): string {
  const { paint = unpainted } = options;
  const blocks = diagnostics.map((item) => [
    paint("red", "error: ") + hanging(item.message, "error: ".length),
    ...sourceLines(item, options),
    ...field("hint", item.hint),
  ]);
  return finish(diagnostics.length > 1 ? [...blocks, [`${plural(diagnostics.length, "problem")} to fix`]] : blocks);
}

function finish(blocks: string[][]): string {
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return withoutLogCommands(`${texts.join("\n\n")}\n`);
}

function groupLines(result: RunResult, group: FindingGroup, options: TerminalOptions): string[] {
  const { paint = unpainted } = options;
  const [first] = group;
  const isError = first.kind === "error";
  const conversation = conversationLines(isError ? [first] : group, EXCERPT).map(({ text, marked }) =>
    marked ? `${paint("red", " >")} ${text}` : `   ${paint("dim", text)}`,
  );
  const url = findingUrl(result, first);
  const diff = isError ? undefined : regressionDiff(group, EXCERPT);
  return [
    ...(isError ? errorLines(group, options) : group.flatMap((finding) => failureLines(finding, options))),
    ...(conversation.length > 0 ? [...conversation, ""] : []),
    ...(diff ? [`   ${diff.caption}`, ...paintDiff(diff.lines, paint), ""] : []),
    ...(isError ? [] : [`   ${ruling(first.scenario)}`]),
    ...trialNotes(first.example).flatMap((note) => field("note", note)),
    `   rerun: ${paint("cyan", rerunCommand(result, first.scenario, options))}`,
    ...(url ? [`   trial: ${paint("cyan", oneLine(url))}`] : []),
  ];
}

function failureLines(finding: Finding, options: TerminalOptions): string[] {
  const { paint = unpainted } = options;
  const label = finding.level === "failure" ? paint("red", "FAIL") : paint("yellow", "WARN");
  const often = frequency(finding);
  const title = oneLine(`${finding.scenario.name}: ${finding.headline}`);
  return [
    `${label} ${paint("bold", title)}${often ? ` (${often})` : ""}`,
    ...sourceLines(finding.span, options),
    ...field("expected", finding.expected),
    ...field("actual", finding.actual),
    ...(finding.evidence ?? []).flatMap(({ turn, quote }) => field("quoted", `"${quote}" (turn ${turn})`)),
    "",
  ];
}

function errorLines(group: FindingGroup, options: TerminalOptions): string[] {
  const { paint = unpainted } = options;
  const [first] = group;
  const names = someOf(group.map(({ scenario }) => scenario.name));
  return [
    `${paint("yellow", "ERROR")} ${paint("bold", oneLine(`${names}: ${AT_FAULT[first.source ?? "engine"]}`))}`,
    ...sourceLines(first.span, options),
    ...field("cause", first.headline),
    "",
  ];
}

function sourceLines(place: Omit<Diagnostic, "message">, options: TerminalOptions): string[] {
  const { paint = unpainted, showPath = (path) => path } = options;
  const { file, line, column, source } = place;
  if (file === undefined) return [];
  const gutter = " ".repeat(String(line ?? "").length);
  const position = [showPath(file), line, column].filter((part) => part !== undefined).join(":");
  const arrow = `${gutter}${paint("dim", "-->")} ${oneLine(position)}`;
  if (!source || line === undefined) return [arrow];
  const shown = clipBytes(printable(source), SOURCE_BYTES).replaceAll("\n", " ").trimEnd();
  const start = printable(source.slice(0, (column ?? 1) - 1)).length;
  const underline = start < shown.length ? " ".repeat(start) + paint("red", "^".repeat(shown.length - start)) : "";
  const bar = paint("dim", `${gutter} |`);
  return [arrow, bar, `${paint("dim", `${line} |`)} ${shown}`, `${bar} ${underline}`];
}

function field(name: string, value: string | undefined): string[] {
  const label = `   ${name}:`.padEnd("   expected: ".length);
  return value ? [label + hanging(clipBytes(value, EXCERPT.entryBytes), label.length)] : [];
}

function hanging(text: string, indent: number): string {
  return printable(text).replaceAll("\n", `\n${" ".repeat(indent)}`);
}
