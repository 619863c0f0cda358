// The lists below the failures, most of them folded.
import { someOf } from "../text.ts";
import type { ScenarioView } from "../view/scenario.ts";
import { MAX_NAMES, testChangeLine } from "../view/test-changes.ts";
import { codeSpan, plainText } from "./escape.ts";
import { diffFence, type MarkdownContext, reason, scenarioLink, shorten, trialLink } from "./findings.ts";
import { folded, lineLink, paragraphs, type Section } from "./layout.ts";

/** The categories that do not block and are still worth a line for each scenario. Only a fix is news, and unfolded. */
const LISTED = [
  { category: "fixed", title: "Fixed", noun: "fixed scenario", list: openList },
  { category: "flaky", title: "Flaky", noun: "flaky scenario", list: foldedList },
  { category: "known_failure", title: "Known failures", noun: "known failure", list: foldedList },
  { category: "non_blocking", title: "Failed without blocking", noun: "non-blocking failure", list: foldedList },
] as const;

const DATASET_ICONS = { passed: "✅", failed: "❌", warning: "🟡", skipped: "⏭️" };
const MAX_ROWS = 30;

export function categoryLists(context: MarkdownContext): Section[] {
  return LISTED.map(({ category, title, noun, list }) => {
    const entries = (context.view.ungrouped[category] ?? []).map((scenario) => categoryLine(scenario, context));
    return { ...list(title, noun, entries), share: 0.3 };
  });
}

function categoryLine(scenario: ScenarioView, context: MarkdownContext): string {
  const opening = `${scenarioLink(scenario, context)}: ${plainText([scenario.passCount, scenario.failingSince].join(" "))}`;
  const details = [reason(scenario), trialLink(scenario.failures[0]?.example)].filter(Boolean).join(" · ");
  return details ? `${opening} ${details}` : opening;
}

/** A line for each dataset. Its failing rows are folded under it, but for those in the table of blocking scenarios. */
export function datasetList(context: MarkdownContext): Section {
  const { datasets, featured } = context.view;
  const shown = new Set(featured.filter(({ blocking }) => blocking));
  const items = datasets.map(({ name, file, outcome, summary, failing }) => {
    const others = failing.filter((row) => !shown.has(row));
    const lines = others.slice(0, MAX_ROWS).map((row) => `- ${categoryLine(row, context)}`);
    if (others.length > MAX_ROWS) lines.push(`- and ${others.length - MAX_ROWS} more`);
    const title = `Rows that failed${others.length < failing.length ? ", beside those in the table" : ""} (${others.length})`;
    return paragraphs([
      `${DATASET_ICONS[outcome]} ${lineLink(file, 1, context, name)}: ${plainText(shorten(summary, context))}`,
      others.length > 0 && folded(title, lines.join("\n")),
    ]);
  });
  return { noun: "dataset", items, wrap: paragraphs, share: 0.4 };
}

/** What the pull request did to the tests. It is never folded, since the verdict means less without it. */
export function testChangeList(context: MarkdownContext): Section {
  const items = context.view.testChanges.map((change) => {
    const names = change.scenarios.map(({ name, place }) =>
      place ? lineLink(place.file, place.line, context, name) : codeSpan(name),
    );
    const line = testChangeLine(change, someOf(names, MAX_NAMES), plainText(shorten(change.details, context)));
    return `- ${change.weakens ? "⚠️ " : ""}${line}`;
  });
  return { noun: "test change", items, wrap: (kept) => `**Changes to the tests**\n\n${kept.join("\n")}`, share: 0.2 };
}

/** How the answers changed since the previous run. It is empty if none did. */
export function answerSection(context: MarkdownContext): Section {
  const { tally = "", changed = [], same = [] } = context.view.answers ?? {};
  const item = ({ place: { file, line }, name, answers }: ScenarioView) =>
    paragraphs([
      `${lineLink(file, line, context, name)}: ${answers?.summary}`,
      answers && diffFence(answers.changes, context),
    ]);
  return {
    noun: "answer comparison",
    items: changed.length > 0 ? [...changed, ...same].map(item) : [],
    wrap: (items) => folded(tally, paragraphs(items)),
    share: 0.8,
  };
}

export function closingLists(context: MarkdownContext): Section[] {
  const { verdict, scenarios, ungrouped, unfinished, passedTrialNotes } = context.view;
  const { passed = [], skipped = [] } = ungrouped;
  const wasRepeated = ({ judgedTrials }: ScenarioView) => judgedTrials > 1;
  const passedLine = (scenario: ScenarioView) =>
    codeSpan(scenario.name) + (wasRepeated(scenario) ? `: ${plainText(scenario.passCount)}` : "");
  return [
    foldedList(
      "Not finished",
      "unfinished scenario",
      unfinished.flatMap(({ name, row }) => (row ? [] : codeSpan(name))),
    ),
    foldedList(
      "Notes",
      "note",
      passedTrialNotes.map(({ note, names }) => `${someOf(names.map(codeSpan))}: ${plainText(shorten(note, context))}`),
    ),
    foldedList(
      "Skipped",
      "skipped scenario",
      skipped.map(({ name, skipReason }) => codeSpan(name) + (skipReason ? `: ${plainText(skipReason)}` : "")),
    ),
    foldedList(
      "Passed",
      "passed scenario",
      verdict === "passed" && !passed.some(wasRepeated) ? [] : passed.map(passedLine),
    ),
    statisticsList(scenarios),
  ];
}

/** Scenarios with the same statistics share a line. */
function statisticsList(scenarios: ScenarioView[]): Section {
  const items = [...Map.groupBy(scenarios, ({ statistics }) => statistics)].flatMap(([statistics, alike]) =>
    statistics ? [`- ${someOf(alike.map(({ name }) => codeSpan(name)))}: ${statistics}`] : [],
  );
  return { noun: "pass rate", items, wrap: (kept) => folded("Statistics", kept.join("\n")) };
}

function foldedList(title: string, noun: string, entries: string[]): Section {
  const items = entries.map((entry) => `- ${entry}`);
  return { noun, items, wrap: (kept) => folded(`${title} (${entries.length})`, kept.join("\n")) };
}

function openList(title: string, noun: string, entries: string[]): Section {
  const items = entries.map((entry) => `- ${entry}`);
  return { noun, items, wrap: (kept) => `**${title} (${entries.length})**\n\n${kept.join("\n")}` };
}
