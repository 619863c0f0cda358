import type { Diagnostic } from "../../core/types/diagnostic.ts";
import type { Excerpt } from "../conversation.ts";
import { byteLength, clipBytes, duration, plural } from "../text.ts";
import { declineText } from "../view/decline.ts";
import { comparedWith } from "../view/summary.ts";
import { outcomeOf, type ReportView } from "../view.ts";
import { codeSpan, fence, plainText } from "./escape.ts";
import { causeTable, firstFailures, laterSections } from "./failures.ts";
import { type MarkdownContext, shorten } from "./findings.ts";
import {
  afterBlankLine,
  assemble,
  lineLink,
  link,
  type MarkdownOptions,
  paragraphs,
  type Section,
  trimmedReport,
} from "./layout.ts";
import { answerSection, categoryLists, closingLists, datasetLine, datasetList, reuseSection } from "./lists.ts";
import { testChangeList, testChangeSummary } from "./test-changes.ts";

export type { MarkdownOptions };

const ICONS = { passed: "✅", failed: "❌", errored: "⚠️", warning: "🟡", unfinished: "⏳" };
const EXCERPT: Excerpt = { entries: 12, entryBytes: 500 };
const WHOLE_FAILURES_SHARE = 0.4;
const LABEL_BYTES = 120;
const WARNING_BYTES = 200;

/**
 * A run as GitHub-flavoured Markdown. To fit in `maxBytes`, long texts are cut first and then whole items.
 *
 * Outside its folds, a run that passed takes at most three lines, and one with two scenarios in its table at most 24,
 * blank ones included. The comment's hidden marker is one more. Those 24 are: the head (3), the datasets (1), a table
 * of three rows (6), two exchanges (13) and the last fold (1).
 */
export function renderMarkdown(view: ReportView, options: MarkdownOptions = {}): string {
  const { maxBytes = Number.POSITIVE_INFINITY } = options;
  const context = { ...options, view };
  const whole = assemble(head(context), sections(context));
  if (byteLength(whole) <= maxBytes) return whole;
  // The first failures keep their whole conversations, unless those are what is too long.
  const first = firstFailures(context);
  const shortened = { ...context, excerpt: EXCERPT };
  const isFirstShort = byteLength(first.items.join("")) <= maxBytes * WHOLE_FAILURES_SHARE;
  return trimmedReport(head(context), sections(shortened, isFirstShort ? first : undefined), maxBytes);
}

/** The verdict, the facts about the run and the changes to the tests, which are never left out. */
function head(context: MarkdownContext): string {
  const { view, runUrl, jobLabel, configPath = view.config } = context;
  const label = (name: string, value: string | null | undefined) => value && `${name} ${quote(value)}`;
  const { passed, unchanged } = view.byCategory;
  const headlineSaysAll = view.verdict === "passed" && (passed ?? unchanged)?.length === view.scenarios.length;
  const resultsUrl = view.url ?? runUrl;
  const facts = [
    resultsUrl && link("Full results", resultsUrl),
    view.url && runUrl && link("Workflow run", runUrl),
    ...(headlineSaysAll ? [] : view.tallies),
    ...view.callTallies,
    comparedWith(view, quote) ?? (view.missingBaseline && label("no baseline on", view.base)),
    view.answers?.changed.length === 0 && view.answers.tally,
    label(view.checks ? "checks" : "suite", view.suite),
    label("agent", view.agent),
    label("version", view.version),
    configPath !== "tableread.yaml" && label("config", configPath),
    jobLabel && `from the job with ${codeSpan(jobLabel)}`,
    label("commit", view.commit),
    duration(view.seconds),
    ...view.usage,
  ]
    .filter(Boolean)
    .join(" · ");
  const icon = ICONS[outcomeOf(view)];
  const title =
    view.verdict === "passed" ? `${icon} **${view.headline}** · ${facts}` : `### ${icon} ${view.headline}\n${facts}`;
  // These share a line, so that they cannot push the failures down.
  const news = [
    testChangeSummary(context),
    firstWarning(context),
    view.stop && `**Stopped early.** ${plainText(clipBytes(view.stop.summary, EXCERPT.entryBytes))}`,
    view.decline?.isBroad && declineText(view.decline, plainText, quote),
    affectedSummary(view),
    view.usageChange,
  ].filter(Boolean);
  return news.length > 0 ? `${title}\n- ${news.join(" · ")}` : title;
}

/** Such as "5 affected by line 14 of the system prompt". The fold has the rest. */
function affectedSummary({ affected: [first, ...others] }: ReportView): string | undefined {
  if (!first) return undefined;
  const more = others.flatMap(({ names }) => names).length;
  const volatile = first.ignore ? ", which may hold a timestamp or a random id" : "";
  return `${first.names.length} affected by ${plainText(first.cause)}${volatile}${more > 0 ? `, and ${more} in other ways` : ""}`;
}

/** A warning often means that something is no longer tested, so the first is not folded. */
function firstWarning(context: MarkdownContext): string | undefined {
  const [warning] = context.view.warnings;
  return warning && `⚠️ ${problemLine(warning, context, WARNING_BYTES)}`;
}

function quote(value: string): string {
  return codeSpan(clipBytes(value, LABEL_BYTES));
}

function sections(context: MarkdownContext, failures = firstFailures(context)): Section[] {
  const { view } = context;
  const prose = (text: string) => plainText(shorten(text, context));
  const remarks = [
    view.stop && byteLength(view.stop.summary) > EXCERPT.entryBytes && prose(view.stop.summary),
    view.missingBaseline && plainText(view.missingBaseline),
    ...view.notes.map(prose),
  ].flatMap((remark) => remark || []);
  const { errors, otherFailures, otherErrors } = laterSections(context);
  return [
    {
      noun: "failed dataset",
      items: view.datasets.filter(({ outcome }) => outcome === "failed").map((one) => datasetLine(one, context)),
      wrap: (items) => `- ${items.join("<br>")}`,
      share: 0.2,
    },
    causeTable(context),
    failures,
    errors,
    testChangeList(context),
    { noun: "remark", items: remarks, wrap: paragraphs, share: 0.2, details: { news: plural(remarks.length, "note") } },
    {
      noun: "warning",
      items: view.warnings.map((warning) => problem(warning, context, EXCERPT.entryBytes)),
      wrap: (items) => paragraphs([`**⚠️ Warnings (${view.warnings.length})**`, ...items]),
      share: 0.15,
      details: { news: `⚠️ ${plural(view.warnings.length, "warning")}` },
    },
    reuseSection(context),
    datasetList(context),
    otherFailures,
    otherErrors,
    ...categoryLists(context),
    answerSection(context),
    ...closingLists(context),
    // Unless the suite declined as a whole, this only adds up the table, so it is no news.
    {
      noun: "pass rate",
      items: view.decline && !view.decline.isBroad ? [declineText(view.decline, plainText, quote)] : [],
      wrap: paragraphs,
      details: {},
    },
  ];
}

/** The problems that kept a run from starting, as Markdown. */
export function renderDiagnosticsMarkdown(diagnostics: Diagnostic[], options: MarkdownOptions = {}): string {
  const { maxBytes = Number.POSITIVE_INFINITY, runUrl, configPath, jobLabel } = options;
  const facts = [
    runUrl && link("Full results", runUrl),
    configPath && `config ${codeSpan(configPath)}`,
    jobLabel && `from the job with ${codeSpan(jobLabel)}`,
  ];
  const title = paragraphs([
    `### ${ICONS.errored} Not run: ${plural(diagnostics.length, "problem")} to fix`,
    facts.filter(Boolean).join(" · "),
  ]);
  const problems = (textBytes: number): Section[] => [
    { noun: "problem", items: diagnostics.map((item) => problem(item, options, textBytes)), wrap: afterBlankLine },
  ];
  const whole = assemble(title, problems(Number.POSITIVE_INFINITY));
  return byteLength(whole) <= maxBytes ? whole : trimmedReport(title, problems(EXCERPT.entryBytes), maxBytes);
}

/** A problem's place, and the first line of its message. */
function problemLine({ file, line, message }: Diagnostic, options: MarkdownOptions, textBytes: number): string {
  const place = file && (line === undefined ? codeSpan(file) : lineLink(file, line, options));
  return (place ? `${place}: ` : "") + plainText(clipBytes(message, textBytes).split("\n", 1).join());
}

function problem(diagnostic: Diagnostic, options: MarkdownOptions, textBytes: number) {
  const { source, message, hint } = diagnostic;
  // A message of several lines quotes a program's output.
  const output = clipBytes(message, textBytes).split("\n").slice(1);
  return paragraphs([
    problemLine(diagnostic, options, textBytes),
    output.length > 0 && fence(output.join("\n")),
    source && fence(clipBytes(source, textBytes), "yaml"),
    hint && plainText(clipBytes(hint, textBytes)),
  ]);
}
