import type { Diagnostic } from "../../core/types/diagnostic.ts";
import type { RunResult } from "../../core/types/run.ts";
import { answerTally, comparedAnswers } from "../changes.ts";
import type { Excerpt } from "../conversation.ts";
import { errorGroups, type FindingGroup, failureGroups, findings, needsAttention, stopReason } from "../findings.ts";
import { callTallies, comparedWith, duration, headline, tallies } from "../headline.ts";
import { missingBaseline, standingOf } from "../standing.ts";
import { byteLength, clipBytes, codeSpan, fence, plainText, plural } from "../text.ts";
import { usageFacts, usageShift } from "../usage.ts";
import { type Context, errorBlock, failureBlock, shorten, tableHead, tableRow } from "./findings.ts";
import {
  folded,
  lineLink,
  link,
  type MarkdownOptions,
  paragraphs,
  type Section,
  trimmedReport,
  wholeReport,
} from "./layout.ts";
import { answerSection, closingLists, standingLists } from "./lists.ts";

export type { MarkdownOptions };

const ICONS = { passed: "✅", failed: "❌", errored: "⚠️" };
const EXCERPT: Excerpt = { entries: 12, entryBytes: 500 };
const LABEL_BYTES = 120;

/** A run as GitHub-flavoured Markdown. Under `maxBytes`, long texts are cut first and then whole items. */
export function renderMarkdown(result: RunResult, options: MarkdownOptions = {}): string {
  const { maxBytes = Number.POSITIVE_INFINITY } = options;
  const context = { ...options, result };
  const whole = wholeReport(head(context), sections(context));
  if (byteLength(whole) <= maxBytes) return whole;
  return trimmedReport(head(context), sections({ ...context, excerpt: EXCERPT }), maxBytes);
}

function head({ result, runUrl, configPath = result.config }: Context): string {
  const quote = (value: string) => codeSpan(clipBytes(value, LABEL_BYTES));
  const label = (name: string, value: string | null) => value && `${name} ${quote(value)}`;
  const isClean =
    result.verdict === "passed" && result.scenarios.every((scenario) => standingOf(scenario) === "passed");
  const resultsUrl = result.run_url ?? runUrl;
  const facts = [
    resultsUrl && link("Full results", resultsUrl),
    result.run_url && runUrl && link("Workflow run", runUrl),
    ...(isClean ? [] : tallies(result)),
    ...callTallies(result),
    comparedWith(result, quote),
    comparedAnswers(result).changed.length === 0 && answerTally(result),
    label("suite", result.suite),
    label("agent", result.agent),
    label("version", result.version),
    configPath !== "tableread.yaml" && label("config", configPath),
    result.commit && `commit ${codeSpan(result.commit.slice(0, 7))}`,
    duration(result.duration_seconds),
    ...usageFacts(result.usage),
  ]
    .filter(Boolean)
    .join(" · ");
  const icon = ICONS[result.verdict];
  const title =
    result.verdict === "passed"
      ? `${icon} **${headline(result)}** · ${facts}`
      : `### ${icon} ${headline(result)}\n\n${facts}`;
  return paragraphs([title, missingBaseline(result, quote)]);
}

function sections(context: Context): Section[] {
  const { result } = context;
  const all = findings(result);
  const failures = failureGroups(all.filter(needsAttention));
  const blocking = failures.flat().filter(({ scenario }) => scenario.blocking);
  const byScenario = [...Map.groupBy(blocking, ({ scenario }) => scenario).values()] as FindingGroup[];
  const errors = errorGroups(all).map((group) => errorBlock(group, context));
  const stop = result.stopped && `**Stopped early.** ${plainText(shorten(stopReason(result) ?? "", context))}`;
  const remarks = [usageShift(result), ...result.notes.map((note) => plainText(shorten(note, context)))];
  return [
    { noun: "reason for stopping", items: stop ? [stop] : [], wrap: paragraphs },
    {
      noun: "table row",
      items: byScenario.map((group) => tableRow(group, context)),
      wrap: (rows) => [tableHead(result), ...rows].join("\n"),
      share: 0.35,
    },
    { noun: "remark", items: remarks.filter((remark) => remark !== undefined), wrap: paragraphs, share: 0.2 },
    {
      noun: "failure",
      items: failures.map((group) => failureBlock(group, context)),
      wrap: paragraphs,
      share: errors.length > 0 ? 0.75 : 1,
    },
    ...(result.verdict === "passed" ? [] : [{ noun: "error", items: errors, wrap: paragraphs }]),
    ...standingLists(context),
    {
      noun: "error",
      items: result.verdict === "passed" ? errors : [],
      wrap: (items) => folded(`Errors that left the verdict alone (${errors.length})`, paragraphs(items)),
    },
    answerSection(context),
    ...closingLists(context),
  ];
}

/** Why nothing was played. */
export function renderDiagnosticsMarkdown(diagnostics: Diagnostic[], options: MarkdownOptions = {}): string {
  const { maxBytes = Number.POSITIVE_INFINITY, runUrl, configPath } = options;
  const facts = [runUrl && link("Full results", runUrl), configPath && `config ${codeSpan(configPath)}`];
  const title = paragraphs([
    `### ${ICONS.errored} Not run: ${plural(diagnostics.length, "problem")} to fix`,
    facts.filter(Boolean).join(" · "),
  ]);
  const problems = (textBytes: number): Section[] => [
    { noun: "problem", items: diagnostics.map((item) => problem(item, options, textBytes)), wrap: paragraphs },
  ];
  const whole = wholeReport(title, problems(Number.POSITIVE_INFINITY));
  return byteLength(whole) <= maxBytes ? whole : trimmedReport(title, problems(EXCERPT.entryBytes), maxBytes);
}

function problem({ file, line, source, message, hint }: Diagnostic, options: MarkdownOptions, textBytes: number) {
  const place = file && (line === undefined ? codeSpan(file) : lineLink(file, line, options));
  const text = clipBytes(message, textBytes);
  // A message of several lines quotes a program's output.
  const [first = "", ...output] = text.split("\n");
  return paragraphs([
    (place ? `${place}: ` : "") + plainText(first),
    output.length > 0 && fence(output.join("\n")),
    source && fence(clipBytes(source, textBytes), "yaml"),
    hint && plainText(clipBytes(hint, textBytes)),
  ]);
}
