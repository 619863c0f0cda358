import type { Diagnostic } from "../core/result/diagnostic.ts";
import type { RunResult } from "../core/result/run.ts";
import type { Excerpt } from "./conversation.ts";
import {
  errorGroups,
  type FindingGroup,
  failureGroups,
  findings,
  passingNotes,
  someOf,
  unfinished,
} from "./findings.ts";
import { duration, headline, tallies } from "./headline.ts";
import { type Context, errorBlock, failureBlock, shorten, TABLE_HEAD, tableRow } from "./markdown-findings.ts";
import {
  folded,
  lineLink,
  link,
  type MarkdownOptions,
  paragraphs,
  type Section,
  trimmedReport,
  wholeReport,
} from "./markdown-layout.ts";
import { byteLength, clipBytes, codeSpan, fence, plainText, plural } from "./text.ts";
import { usageFacts } from "./usage.ts";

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
  const label = (name: string, value: string | null) => value && `${name} ${codeSpan(clipBytes(value, LABEL_BYTES))}`;
  const isClean = result.verdict === "passed" && tallies(result).length === 1;
  const facts = [
    runUrl && link("Full results", runUrl),
    ...(isClean ? [] : tallies(result)),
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
  if (result.verdict === "passed") return `${icon} **${headline(result)}** · ${facts}`;
  return `### ${icon} ${headline(result)}\n\n${facts}`;
}

function sections(context: Context): Section[] {
  const { result } = context;
  const all = findings(result);
  const failures = failureGroups(all);
  const byScenario = [...Map.groupBy(failures.flat(), ({ scenario }) => scenario).values()] as FindingGroup[];
  const withStatus = (wanted: string) => result.scenarios.filter(({ status }) => status === wanted);
  const stop = result.stopped && `**Stopped early.** ${plainText(shorten(result.stopped.message, context))}`;
  return [
    { noun: "reason for stopping", items: stop ? [stop] : [], wrap: paragraphs },
    {
      noun: "table row",
      items: byScenario.map((group) => tableRow(group, context)),
      wrap: (rows) => [TABLE_HEAD, ...rows].join("\n"),
      share: 0.35,
    },
    {
      noun: "failure",
      items: failures.map((group) => failureBlock(group, context)),
      wrap: paragraphs,
      share: all.some(({ kind }) => kind === "error") ? 0.75 : 1,
    },
    { noun: "error", items: errorGroups(all).map((group) => errorBlock(group, context)), wrap: paragraphs },
    foldedList(
      "Not finished",
      "unfinished scenario",
      unfinished(result).map(({ name }) => codeSpan(name)),
    ),
    foldedList(
      "Notes",
      "note",
      passingNotes(result).map(({ note, names }) => `${someOf(names.map(codeSpan))}: ${plainText(note)}`),
    ),
    foldedList(
      "Skipped",
      "skipped scenario",
      withStatus("skipped").map(({ name, skip_reason: why }) => codeSpan(name) + (why ? `: ${plainText(why)}` : "")),
    ),
    foldedList(
      "Passed",
      "passed scenario",
      result.verdict === "passed" ? [] : withStatus("passed").map(({ name }) => codeSpan(name)),
    ),
  ];
}

function foldedList(title: string, noun: string, entries: string[]): Section {
  return {
    noun,
    items: entries.map((entry) => `- ${entry}`),
    wrap: (items) => folded(`${title} (${entries.length})`, items.join("\n")),
  };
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
