import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { oneLine, plural, someOf, withoutLogCommands } from "../text.ts";
import { type CauseGroup, causeLine } from "../view/cause-groups.ts";
import type { ScenarioView } from "../view/scenario.ts";
import { MAX_NAMES } from "../view/test-changes.ts";
import type { ReportView } from "../view.ts";
import { datasetLines } from "./datasets.ts";
import { type NextCommands, nextStepLines, verdictLines } from "./ending.ts";
import {
  diagnosticBlock,
  errorBlock,
  failedTrialLines,
  failureBlock,
  type Paint,
  type TerminalStyle,
  warningBlock,
} from "./findings.ts";
import { categoryLines, changedAnswerLines, checkTableLines, noteLines, reuseLines, testChangeLines } from "./lists.ts";

export type { Paint };

export interface TerminalOptions extends Partial<TerminalStyle> {
  /** The commands that the reader can go on with, or false to suggest none. */
  next?: NextCommands | false;
}

/** No colour, and paths from the repository's root. */
const PLAIN: TerminalStyle = { paint: (_style, text) => text, showPath: (path) => path };

/** A run as text for a terminal. The end stays on the screen, so it has the failures, the verdict and what to do next. */
export function renderTerminal(view: ReportView, { next = {}, ...options }: TerminalOptions = {}): string {
  const style = { ...PLAIN, ...options };
  // A reader who picked out some scenarios is looking into them, and wants even a failure that does not block in full.
  const failing = view.featured.filter(({ needsAttention }) => needsAttention || view.filtered);
  const shown = new Set(failing);
  const causes = Map.groupBy(view.causes, ({ example }) => example.scenario);
  return joinBlocks([
    changedAnswerLines(view, style),
    reuseLines(view, style),
    categoryLines(view, style),
    noteLines(view, style),
    ...view.warnings.map((warning) => warningBlock(warning, style)),
    testChangeLines(view, style),
    view.datasets.flatMap((dataset) => datasetLines(dataset, shown, style)),
    ...view.errors.map((group) => errorBlock(group, style)),
    ...failing.flatMap((scenario) => [
      sharedCauseLines(causes.get(scenario) ?? [], style),
      ...scenario.failures.map((group) => failureBlock(scenario, group, style)),
    ]),
    checkTableLines(view, style),
    verdictLines(view, style),
    next ? nextStepLines(view, next, style) : [],
  ]);
}

/** Introduces a scenario that stands for all those with the same cause. */
function sharedCauseLines(causes: CauseGroup[], { paint }: TerminalStyle): string[] {
  return causes
    .filter(({ scenarios }) => scenarios.length > 1)
    .flatMap((group) => [
      `${group.example.scenario.blocking ? paint("red", "FAIL") : paint("yellow", "WARN")} ${paint("bold", oneLine(causeLine(group)))}`,
      `   ${oneLine(
        someOf(
          group.scenarios.map(({ name }) => name),
          group.example.scenario.log ? undefined : MAX_NAMES,
        ),
      )}`,
      `   ${paint("dim", "The first of them follows.")}`,
    ]);
}

/** A text for each of one scenario's failures and errors. `early` leaves out the verdict, for a run that has none yet. */
export function renderFindings(
  scenario: ScenarioView,
  { early, ...options }: Partial<TerminalStyle> & { early?: boolean } = {},
): string[] {
  const style = { ...PLAIN, ...options };
  return [
    ...scenario.failures.map((group) => (early ? failedTrialLines : failureBlock)(scenario, group, style)),
    ...scenario.errors.map((error) => errorBlock([{ scenario, error }], style)),
  ].map((block) => joinBlocks([block]));
}

/** Problems with the input, each under the line that it points at. */
export function renderDiagnostics(diagnostics: Diagnostic[], options: Partial<TerminalStyle> = {}): string {
  const blocks = diagnostics.map((diagnostic) => diagnosticBlock(diagnostic, { ...PLAIN, ...options }));
  return joinBlocks(blocks.length > 1 ? [...blocks, [`${plural(blocks.length, "problem")} to fix`]] : blocks);
}

function joinBlocks(blocks: string[][]): string {
  const texts = blocks.filter((lines) => lines.length > 0).map((lines) => lines.join("\n"));
  return withoutLogCommands(`${texts.join("\n\n")}\n`);
}
