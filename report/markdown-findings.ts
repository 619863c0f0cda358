import type { RunResult } from "../core/result/run.ts";
import { conversationLines, type Excerpt } from "./conversation.ts";
import { AT_FAULT, type Finding, type FindingGroup, frequency, someOf, trialNotes } from "./findings.ts";
import { folded, lineLink, link, type MarkdownOptions, paragraphs } from "./markdown-layout.ts";
import { rerunCommand } from "./rerun.ts";
import { clipBytes, codeSpan, fence, plainText, tableCell } from "./text.ts";

export interface Context extends MarkdownOptions {
  result: RunResult;
  /** Set when the whole report is too long. */
  excerpt?: Excerpt;
}

const REASON_BYTES = 200;

export const TABLE_HEAD = "| Scenario | Trials passed | Why |\n|---|---|---|";

/** One scenario's row, from its failures. */
export function tableRow([first, ...others]: FindingGroup, context: Context): string {
  const { scenario, span, level } = first;
  const cells = [
    lineLink(span.file, span.line, context, scenario.name) + (level === "warning" ? " (does not block)" : ""),
    `${scenario.passed_trials}/${scenario.passed_trials + scenario.failed_trials}`,
    plainText(clipBytes(first.headline, REASON_BYTES)) + (others.length > 0 ? ` (and ${others.length} more)` : ""),
  ];
  return `| ${cells.map(tableCell).join(" | ")} |`;
}

export function failureBlock(group: FindingGroup, context: Context): string {
  const [{ scenario, level }] = group;
  const url = context.result.failures.find((failure) => failure.scenario === scenario.name)?.transcript_url;
  return paragraphs([
    `#### ${level === "failure" ? "❌" : "⚠️"} ${codeSpan(scenario.name)}`,
    ...group.map((finding) => failedCheck(finding, context)),
    conversation(group, context),
    url ? link("Open the trial", url) : undefined,
  ]);
}

export function errorBlock(group: FindingGroup, context: Context): string {
  const [first] = group;
  const places = group.map(({ span, scenario }) => lineLink(span.file, span.line, context, scenario.name));
  return paragraphs([
    `#### ⚠️ ${AT_FAULT[first.source ?? "engine"]}`,
    fence(shorten(first.headline, context)),
    `This left a trial without a verdict in ${someOf(places)}.`,
    conversation([first], context),
  ]);
}

function failedCheck(finding: Finding, context: Context): string {
  const { headline, span, expected, actual, turn, evidence = [] } = finding;
  const where = [lineLink(span.file, span.line, context), turn !== undefined && `turn ${turn}`, frequency(finding)];
  const details = [
    expected && `Expected: ${codeSpan(shorten(expected, context))}`,
    actual && `Actual: ${codeSpan(shorten(actual, context))}`,
    ...evidence.map((item) => `The judge quotes turn ${item.turn}: ${codeSpan(shorten(item.quote, context))}`),
  ];
  return paragraphs([
    `${plainText(shorten(headline, context))} (${where.filter(Boolean).join(", ")})`,
    details.flatMap((detail) => (detail ? [`- ${detail}`] : [])).join("\n"),
  ]);
}

function conversation(group: FindingGroup, context: Context): string {
  const [{ example, scenario }] = group;
  // GitHub colours the lines of a diff that start with a minus red.
  const lines = conversationLines(group, context.excerpt).map(({ text, marked }) => `${marked ? "-" : " "} ${text}`);
  return paragraphs([
    ...trialNotes(example).map((note) => `Note: ${plainText(shorten(note, context))}`),
    lines.length > 0 && folded("Conversation", fence(lines.join("\n"), "diff")),
    `Rerun: ${codeSpan(rerunCommand(context.result, scenario))}`,
  ]);
}

export function shorten(text: string, { excerpt }: Context): string {
  return excerpt ? clipBytes(text, excerpt.entryBytes) : text;
}
