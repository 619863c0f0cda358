import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { duration, oneLine, plural, withoutLogCommands } from "../text.ts";
import { declineText } from "../view/decline.ts";
import type { ScenarioView } from "../view/scenario.ts";
import { comparedWith } from "../view/summary.ts";
import type { ReportView } from "../view.ts";
import { datasetLines } from "./datasets.ts";
import { diagnosticBlock, errorBlock, failureBlock, type Paint, type TerminalStyle, warningBlock } from "./findings.ts";
import { answerLines, categoryLines, noteLines, testChangeLines } from "./lists.ts";

export type { Paint };

/** No colour, and paths from the repository's root. */
const PLAIN: TerminalStyle = { paint: (_style, text) => text, showPath: (path) => path };
const VERDICT_COLOURS = { passed: "green", failed: "red", errored: "yellow" } as const;

/** A run as text for a terminal. The verdict comes last, because the end of the output is what stays on the screen. */
export function renderTerminal(view: ReportView, options: Partial<TerminalStyle> = {}): string {
  const style = { ...PLAIN, ...options };
  // A reader who picked out some scenarios is looking into them, and wants even a failure that does not block in full.
  const failing = view.featured.filter(({ needsAttention }) => needsAttention || view.filtered);
  const shown = new Set(failing);
  return joinBlocks([
    ...failing.flatMap((scenario) => scenario.failures.map((group) => failureBlock(scenario, group, style))),
    ...view.errors.map((group) => errorBlock(group, style)),
    ...view.warnings.map((warning) => warningBlock(warning, style)),
    answerLines(view, style),
    view.datasets.flatMap((dataset) => datasetLines(dataset, shown, style)),
    categoryLines(view, style),
    noteLines(view, style),
    testChangeLines(view, style),
    verdictLines(view, style),
  ]);
}

/** A text for each of one scenario's failures and errors, for a format that has a place for each scenario. */
export function renderFindings(scenario: ScenarioView): string[] {
  return [
    ...scenario.failures.map((group) => failureBlock(scenario, group, PLAIN)),
    ...scenario.errors.map((error) => errorBlock([{ scenario, error }], PLAIN)),
  ].map((block) => joinBlocks([block]));
}

/** Problems with the input, each under the line that it points at. */
export function renderDiagnostics(diagnostics: Diagnostic[], options: Partial<TerminalStyle> = {}): string {
  const blocks = diagnostics.map((diagnostic) => diagnosticBlock(diagnostic, { ...PLAIN, ...options }));
  return joinBlocks(blocks.length > 1 ? [...blocks, [`${plural(blocks.length, "problem")} to fix`]] : blocks);
}

function verdictLines(view: ReportView, { paint }: TerminalStyle): string[] {
  const facts = [
    [
      ...view.tallies,
      ...view.callTallies,
      view.warnings.length > 0 && plural(view.warnings.length, "warning"),
      comparedWith(view, oneLine),
      duration(view.seconds),
      `seed ${view.seed}`,
    ],
    [view.answers?.tally],
    view.usage,
    [view.usageChange],
  ].map((line) => line.filter(Boolean).join(" · "));
  return [
    paint("bold", paint(view.passedWithFailures ? "yellow" : VERDICT_COLOURS[view.verdict], view.headline)),
    ...(view.decline ? [declineText(view.decline, oneLine)] : []),
    ...facts.filter(Boolean).map((line) => paint("dim", line)),
    ...(view.url ? [`Full results: ${paint("cyan", oneLine(view.url))}`] : []),
  ];
}

function joinBlocks(blocks: string[][]): string {
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return withoutLogCommands(`${texts.join("\n\n")}\n`);
}
