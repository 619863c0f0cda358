import type { Diagnostic } from "../../core/types/diagnostic.ts";
import type { Excerpt } from "../conversation.ts";
import { byteLength, clipBytes, duration, plural } from "../text.ts";
import { declineText } from "../view/decline.ts";
import { comparedWith } from "../view/summary.ts";
import type { ReportView } from "../view.ts";
import { codeSpan, fence, plainText } from "./escape.ts";
import {
  errorBlock,
  failureBlock,
  type MarkdownContext,
  shorten,
  shownInFull,
  tableHead,
  tableRow,
} from "./findings.ts";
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
import { answerSection, categoryLists, closingLists, datasetList, testChangeList } from "./lists.ts";

export type { MarkdownOptions };

const ICONS = { passed: "✅", failed: "❌", errored: "⚠️" };
const EXCERPT: Excerpt = { entries: 12, entryBytes: 500 };
const LABEL_BYTES = 120;
/** More warnings than this are folded, so that they do not bury the failures. */
const OPEN_WARNINGS = 3;

/** A run as GitHub-flavoured Markdown. To fit in `maxBytes`, long texts are cut first and then whole items. */
export function renderMarkdown(view: ReportView, options: MarkdownOptions = {}): string {
  const { maxBytes = Number.POSITIVE_INFINITY } = options;
  const context = { ...options, view };
  const whole = wholeReport(head(context), sections(context));
  if (byteLength(whole) <= maxBytes) return whole;
  return trimmedReport(head(context), sections({ ...context, excerpt: EXCERPT }), maxBytes);
}

/** The verdict and the facts about the run, which are never left out. */
function head({ view, runUrl, configPath = view.config }: MarkdownContext): string {
  const quote = (value: string) => codeSpan(clipBytes(value, LABEL_BYTES));
  const label = (name: string, value: string | null | undefined) => value && `${name} ${quote(value)}`;
  const allPassed = view.verdict === "passed" && view.byCategory.passed?.length === view.scenarios.length;
  const resultsUrl = view.url ?? runUrl;
  const facts = [
    resultsUrl && link("Full results", resultsUrl),
    view.url && runUrl && link("Workflow run", runUrl),
    ...(allPassed ? [] : view.tallies),
    ...view.callTallies,
    comparedWith(view, quote),
    view.answers?.changed.length === 0 && view.answers.tally,
    label("suite", view.suite),
    label("agent", view.agent),
    label("version", view.version),
    configPath !== "tableread.yaml" && label("config", configPath),
    label("commit", view.commit),
    duration(view.seconds),
    ...view.usage,
  ]
    .filter(Boolean)
    .join(" · ");
  const icon = view.passedWithFailures ? "🟡" : ICONS[view.verdict];
  const title =
    view.verdict === "passed" ? `${icon} **${view.headline}** · ${facts}` : `### ${icon} ${view.headline}\n\n${facts}`;
  return paragraphs([
    title,
    view.decline && declineText(view.decline, plainText, quote),
    view.missingBaseline && plainText(view.missingBaseline),
  ]);
}

function sections(context: MarkdownContext): Section[] {
  const { view } = context;
  const prose = (text: string) => plainText(shorten(text, context));
  const errors = view.errors.map((group) => errorBlock(group, context));
  const notes = [...(view.usageChange ? [view.usageChange] : []), ...view.notes.map(prose)];
  return [
    {
      noun: "reason for stopping",
      items: view.stop ? [`**Stopped early.** ${prose(view.stop.summary)}`] : [],
      wrap: paragraphs,
    },
    testChangeList(context),
    datasetList(context),
    {
      noun: "table row",
      items: view.featured.filter(({ blocking }) => blocking).map((scenario) => tableRow(scenario, context)),
      wrap: (rows) => [tableHead(view), ...rows].join("\n"),
      share: 0.35,
    },
    { noun: "remark", items: notes, wrap: paragraphs, share: 0.2 },
    {
      noun: "warning",
      items: view.warnings.map((warning) => problem(warning, context, EXCERPT.entryBytes)),
      wrap: (items) =>
        view.warnings.length > OPEN_WARNINGS
          ? folded(`⚠️ Warnings (${view.warnings.length})`, paragraphs(items))
          : paragraphs([`**⚠️ Warnings (${view.warnings.length})**`, ...items]),
      share: 0.15,
    },
    {
      noun: "failure",
      items: shownInFull(view).flatMap((scenario) =>
        scenario.failures.map((group) => failureBlock(scenario, group, context)),
      ),
      wrap: paragraphs,
      share: errors.length > 0 ? 0.75 : 1,
    },
    { noun: "error", items: view.verdict === "passed" ? [] : errors, wrap: paragraphs },
    ...categoryLists(context),
    {
      noun: "error",
      items: view.verdict === "passed" ? errors : [],
      wrap: (items) => folded(`Errors that did not affect the verdict (${errors.length})`, paragraphs(items)),
    },
    answerSection(context),
    ...closingLists(context),
  ];
}

/** The problems that kept a run from starting, as Markdown. */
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
