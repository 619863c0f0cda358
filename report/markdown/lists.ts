// The lists in the fold at the report's end.
import { answerLines } from "../diff.ts";
import { plural, someOf } from "../text.ts";
import { shortReason } from "../view/cause-groups.ts";
import type { DatasetView } from "../view/dataset.ts";
import { IGNORE_ADVICE } from "../view/reuse.ts";
import type { ScenarioView } from "../view/scenario.ts";
import { codeSpan, fence, plainText } from "./escape.ts";
import { linesFence, type MarkdownContext, scenarioLink, shorten, trialLink } from "./findings.ts";
import { lineLink, paragraphs, type Section } from "./layout.ts";

/** The categories that do not block and are still worth a line for each scenario. */
const LISTED = [
  { category: "deciding", title: "Still deciding", noun: "undecided scenario" },
  { category: "fixed", title: "Fixed", noun: "fixed scenario" },
  { category: "flaky", title: "Flaky", noun: "flaky scenario" },
  { category: "known_failure", title: "Known failures", noun: "known failure" },
  { category: "non_blocking", title: "Failed without blocking", noun: "non-blocking failure" },
] as const;

const DATASET_ICONS = { passed: "✅", failed: "❌", warning: "🟡", skipped: "⏭️" };
const MAX_ROWS = 30;

export function categoryLists(context: MarkdownContext): Section[] {
  return LISTED.map(({ category, title, noun }) => {
    const entries = (context.view.ungrouped[category] ?? []).map((scenario) => categoryLine(scenario, context));
    return { ...list(title, noun, entries), share: 0.3 };
  });
}

function categoryLine(scenario: ScenarioView, context: MarkdownContext): string {
  const opening = `${scenarioLink(scenario, context)}: ${plainText([scenario.passCount, scenario.failingSince].join(" "))}`;
  const details = [reason(scenario), trialLink(scenario.failures[0]?.example)].filter(Boolean).join(" · ");
  return details ? `${opening} ${details}` : opening;
}

/** A scenario's first failure, and how many more it has. Empty if it has none. */
function reason({ failures }: ScenarioView): string {
  const [first, ...others] = failures.flatMap(({ checks }) => checks);
  if (!first) return "";
  return plainText(shortReason(first.message)) + (others.length > 0 ? ` (and ${others.length} more)` : "");
}

export function datasetLine({ name, file, outcome, summary }: DatasetView, context: MarkdownContext): string {
  return `${DATASET_ICONS[outcome]} ${lineLink(file, 1, context, name)}: ${plainText(shorten(summary, context))}`;
}

/** A line for each dataset, with its failing rows under it. */
export function datasetList(context: MarkdownContext): Section {
  const { datasets } = context.view;
  const items = datasets.map((dataset) => {
    const { failing } = dataset;
    const lines = failing.slice(0, MAX_ROWS).map((row) => `- ${categoryLine(row, context)}`);
    if (failing.length > MAX_ROWS) lines.push(`- and ${failing.length - MAX_ROWS} more`);
    return paragraphs([datasetLine(dataset, context), lines.join("\n")]);
  });
  const rows = datasets.reduce((sum, { failing }) => sum + failing.length, 0);
  const news = rows > 0 ? plural(rows, "failing row") : undefined;
  return { noun: "dataset", items, wrap: paragraphs, share: 0.4, details: { news } };
}

/** How the answers changed since the previous run. It is empty if none did. */
export function answerSection(context: MarkdownContext): Section {
  const { tally = "", changed = [], same = [] } = context.view.answers ?? {};
  const item = ({ place: { file, line }, name, answers }: ScenarioView) =>
    paragraphs([
      `${lineLink(file, line, context, name)}: ${answers?.summary}`,
      answers && linesFence(answerLines(answers.changes, context.excerpt)),
    ]);
  return {
    noun: "answer comparison",
    items: changed.length > 0 ? [...changed, ...same].map(item) : [],
    wrap: (items) => paragraphs(["**Answers**", ...items]),
    share: 0.8,
    details: { news: tally },
  };
}

/** With reuse: what made scenarios be played live, and what the others prove. */
export function reuseSection({ view: { affected, unchangedNote } }: MarkdownContext): Section {
  const items = affected.map(({ names, cause, lines, ignore }) =>
    paragraphs([
      `**Affected** by ${plainText(cause)}: ${someOf(names.map(codeSpan))}`,
      lines.length > 0 && fence(lines.join("\n"), "diff"),
      ignore && plainText(IGNORE_ADVICE),
      ignore && fence(ignore, "yaml"),
    ]),
  );
  if (unchangedNote) items.unshift(`**Unchanged:** ${unchangedNote}`);
  return { noun: "difference", items, wrap: paragraphs, share: 0.3, details: {} };
}

export function closingLists(context: MarkdownContext): Section[] {
  const { verdict, scenarios, ungrouped, unfinished, passedTrialNotes } = context.view;
  const { passed = [], skipped = [] } = ungrouped;
  const wasRepeated = ({ judgedTrials }: ScenarioView) => judgedTrials > 1;
  const passedLine = (scenario: ScenarioView) =>
    codeSpan(scenario.name) + (wasRepeated(scenario) ? `: ${plainText(scenario.passCount)}` : "");
  return [
    list(
      "Not finished",
      "unfinished scenario",
      unfinished.flatMap(({ name, row }) => (row ? [] : codeSpan(name))),
    ),
    list(
      "Notes",
      "note",
      passedTrialNotes.map(({ note, names }) => `${someOf(names.map(codeSpan))}: ${plainText(shorten(note, context))}`),
    ),
    list(
      "Skipped",
      "skipped scenario",
      skipped.map(({ name, skipReason }) => codeSpan(name) + (skipReason ? `: ${plainText(skipReason)}` : "")),
    ),
    list("Passed", "passed scenario", verdict === "passed" && !passed.some(wasRepeated) ? [] : passed.map(passedLine)),
    statisticsList(scenarios),
  ];
}

/** Scenarios with the same statistics share a line. */
function statisticsList(scenarios: ScenarioView[]): Section {
  const items = [...Map.groupBy(scenarios, ({ statistics }) => statistics)].flatMap(([statistics, alike]) =>
    statistics ? [`- ${someOf(alike.map(({ name }) => codeSpan(name)))}: ${statistics}`] : [],
  );
  return { noun: "pass rate", items, wrap: (kept) => `**Statistics**\n\n${kept.join("\n")}`, details: {} };
}

export function list(title: string, noun: string, entries: string[]): Section {
  const items = entries.map((entry) => `- ${entry}`);
  return { noun, items, wrap: (kept) => `**${title} (${entries.length})**\n\n${kept.join("\n")}`, details: {} };
}
