// The table of blocking scenarios, and the blocks that show a failure or an error in full.
import { conversationLines, type Excerpt } from "../conversation.ts";
import { diffLines } from "../diff.ts";
import { clipBytes, someOf } from "../text.ts";
import type { Changes } from "../view/changes.ts";
import type { ExampleTrial, FailedCheck, FailureGroup } from "../view/findings.ts";
import type { ScenarioView } from "../view/scenario.ts";
import type { ErrorGroup, ReportView } from "../view.ts";
import { codeSpan, fence, plainText, tableCell } from "./escape.ts";
import { folded, lineLink, link, type MarkdownOptions, paragraphs } from "./layout.ts";

export interface MarkdownContext extends MarkdownOptions {
  view: ReportView;
  /** Set when the whole report is too long. */
  excerpt?: Excerpt;
}

const REASON_BYTES = 200;
const NAME_BYTES = 60;

/** The failures that get a block of their own. A comment has less room than a terminal, so a dataset gets only one. */
export function shownInFull({ featured, datasets }: ReportView): ScenarioView[] {
  const firstRows = new Set(datasets.map(({ failing }) => failing[0]));
  return featured.filter((scenario) => scenario.needsAttention && (!scenario.row || firstRows.has(scenario)));
}

export function tableHead({ baseline, base }: ReportView): string {
  if (!baseline) return "| Scenario | Trials passed | Why |\n|---|---|---|";
  const name = tableCell(codeSpan(clipBytes(baseline.name, NAME_BYTES)));
  return `| Scenario | ${name} | ${base === null ? "This run" : "This PR"} | Why |\n|---|---|---|---|`;
}

export function tableRow(scenario: ScenarioView, context: MarkdownContext): string {
  const cells = [
    scenarioLink(scenario, context),
    ...(context.view.baseline ? [scenario.baselineScore ?? "none"] : []),
    scenario.score ?? "none",
    reason(scenario) + (scenario.brokenRule ? ` · _${scenario.brokenRule}_` : ""),
  ];
  return `| ${cells.map(tableCell).join(" | ")} |`;
}

/** A scenario's name, linked to its row, its first failed check or else to its own line. */
export function scenarioLink(scenario: ScenarioView, context: MarkdownContext): string {
  const { file, line } = scenario.row ?? scenario.failures[0]?.checks[0].span ?? scenario;
  return lineLink(file, line, context, scenario.name);
}

/** A scenario's first failure, and how many more it has. Empty if it has none. */
export function reason({ failures }: ScenarioView): string {
  const [first, ...others] = failures.flatMap(({ checks }) => checks);
  if (!first) return "";
  return plainText(clipBytes(first.message, REASON_BYTES)) + (others.length > 0 ? ` (and ${others.length} more)` : "");
}

export function trialLink(example: ExampleTrial | undefined): string | undefined {
  return example?.url && link("Open the trial", example.url);
}

export function diffFence(changes: Changes, { excerpt }: MarkdownContext): string | undefined {
  const lines = diffLines(changes, excerpt).map(({ sign, text }) => `${sign} ${text}`);
  return lines.length > 0 ? fence(lines.join("\n"), "diff") : undefined;
}

export function failureBlock(scenario: ScenarioView, group: FailureGroup, context: MarkdownContext): string {
  const { checks, example, regression } = group;
  return paragraphs([
    `#### ${scenario.blocking ? "❌" : "⚠️"} ${codeSpan(scenario.name)}`,
    [scenario.row && `Row ${lineLink(scenario.row.file, scenario.row.line, context)}.`, plainText(scenario.explanation)]
      .filter(Boolean)
      .join(" "),
    ...checks.map((check) => failedCheck(check, context)),
    regression?.caption,
    regression && diffFence(regression.changes, context),
    exampleBlock(example, context),
  ]);
}

export function errorBlock(group: ErrorGroup, context: MarkdownContext): string {
  const [{ error }] = group;
  const places = group.map(({ scenario, error }) => {
    const { file, line } = scenario.row ?? error.span;
    return lineLink(file, line, context, scenario.name);
  });
  return paragraphs([
    `#### ⚠️ ${error.title}`,
    fence(shorten(error.message, context)),
    `This left a trial without a verdict in ${someOf(places)}.`,
    exampleBlock(error.example, context),
  ]);
}

function failedCheck(check: FailedCheck, context: MarkdownContext): string {
  const { message, span, expected, actual, turn, frequency, evidence } = check;
  const where = [lineLink(span.file, span.line, context), turn !== undefined && `turn ${turn}`, frequency];
  const details = [
    expected && `Expected: ${codeSpan(shorten(expected, context))}`,
    actual && `Actual: ${codeSpan(shorten(actual, context))}`,
    ...evidence.map((item) => `The judge quotes turn ${item.turn}: ${codeSpan(shorten(item.quote, context))}`),
  ];
  return paragraphs([
    `${plainText(shorten(message, context))} (${where.filter(Boolean).join(", ")})`,
    details.flatMap((detail) => (detail ? [`- ${detail}`] : [])).join("\n"),
  ]);
}

function exampleBlock(example: ExampleTrial, context: MarkdownContext): string {
  // GitHub colours the lines of a diff that start with a minus red.
  const lines = conversationLines(example, context.excerpt).map(({ text, marked }) => `${marked ? "-" : " "} ${text}`);
  return paragraphs([
    ...example.notes.map((note) => `Note: ${plainText(shorten(note, context))}`),
    lines.length > 0 && folded("Conversation", fence(lines.join("\n"), "diff")),
    `Rerun: ${codeSpan(example.rerun)}`,
    trialLink(example),
  ]);
}

/** Cuts a long text, if the whole report is too long. */
export function shorten(text: string, { excerpt }: MarkdownContext): string {
  return excerpt ? clipBytes(text, excerpt.entryBytes) : text;
}
