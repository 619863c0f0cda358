import type { RunResult, ScenarioResult } from "../../core/types/run.ts";
import { type DiffLine, regressionDiff } from "../changes.ts";
import { conversationLines, type Excerpt } from "../conversation.ts";
import { AT_FAULT, type Finding, type FindingGroup, frequency, someOf, trialNotes } from "../findings.ts";
import { rerunCommand } from "../rerun.ts";
import { baselineScore, ruleBroken, ruling, score, standingOf } from "../standing.ts";
import { clipBytes, codeSpan, fence, plainText, tableCell } from "../text.ts";
import { findingUrl } from "../trial-links.ts";
import { folded, lineLink, link, type MarkdownOptions, paragraphs } from "./layout.ts";

export interface Context extends MarkdownOptions {
  result: RunResult;
  /** Set when the whole report is too long. */
  excerpt?: Excerpt;
}

const REASON_BYTES = 200;

const NAME_BYTES = 60;

export function tableHead({ baseline, base }: RunResult): string {
  if (!baseline?.scenarios) return "| Scenario | Trials passed | Why |\n|---|---|---|";
  const name = tableCell(codeSpan(clipBytes(baseline.name, NAME_BYTES)));
  return `| Scenario | ${name} | ${base === null ? "This run" : "This PR"} | Why |\n|---|---|---|---|`;
}

/** A blocking scenario's row, from its failures. */
export function tableRow(group: FindingGroup, context: Context): string {
  const [{ scenario, span }] = group;
  const speaksForItself = standingOf(scenario) === "regressed" && scenario.rule === "baseline";
  const cells = [
    lineLink(span.file, span.line, context, scenario.name),
    ...(context.result.baseline?.scenarios ? [baselineScore(scenario) ?? "none"] : []),
    score(scenario),
    reason(group) + (speaksForItself ? "" : ` · _${ruleBroken(scenario)}_`),
  ];
  return `| ${cells.map(tableCell).join(" | ")} |`;
}

export function reason([first, ...others]: FindingGroup): string {
  return plainText(clipBytes(first.headline, REASON_BYTES)) + (others.length > 0 ? ` (and ${others.length} more)` : "");
}

export function trialLink({ name }: ScenarioResult, { result }: Context, shown?: Finding): string | undefined {
  const url =
    (shown && findingUrl(result, shown)) ??
    result.failures.find((failure) => failure.scenario === name)?.transcript_url;
  return url ? link("Open the trial", url) : undefined;
}

export function diffFence(lines: DiffLine[]): string | undefined {
  return lines.length > 0 ? fence(lines.map(({ sign, text }) => `${sign} ${text}`).join("\n"), "diff") : undefined;
}

export function failureBlock(group: FindingGroup, context: Context): string {
  const [{ scenario, level }] = group;
  const diff = regressionDiff(group, context.excerpt);
  return paragraphs([
    `#### ${level === "failure" ? "❌" : "⚠️"} ${codeSpan(scenario.name)}`,
    ruling(scenario),
    ...group.map((finding) => failedCheck(finding, context)),
    diff?.caption,
    diff && diffFence(diff.lines),
    conversation(group, context),
    trialLink(scenario, context, group[0]),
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
    trialLink(first.scenario, context, first),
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
