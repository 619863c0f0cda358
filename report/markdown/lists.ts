import type { ScenarioResult } from "../../core/types/run.ts";
import { answerLines, answerMarks, answerTally, comparedAnswers } from "../changes.ts";
import { passingNotes, scenarioFindings, someOf, unfinished } from "../findings.ts";
import { judgedTrials, LISTED, record, withStanding } from "../standing.ts";
import { codeSpan, plainText } from "../text.ts";
import { type Context, diffFence, reason, shorten, trialLink } from "./findings.ts";
import { folded, lineLink, paragraphs, type Section } from "./layout.ts";

/** Fixed, flaky and known failures, a line each. Only the fixes are news, so only they are in the open. */
export function standingLists(context: Context): Section[] {
  return LISTED.map(({ standing, title }) => {
    const entries = withStanding(context.result, standing).map((scenario) => standingLine(scenario, context));
    const list = { ...foldedList(title, `${standing.replace("_failure", "")} scenario`, entries), share: 0.3 };
    if (standing === "known_failure") return { ...list, noun: "known failure" };
    return standing === "fixed"
      ? { ...list, wrap: (items) => `**${title} (${entries.length})**\n\n${items.join("\n")}` }
      : list;
  });
}

function standingLine(scenario: ScenarioResult, context: Context): string {
  const [first, ...others] = scenarioFindings(scenario).filter(({ kind }) => kind === "failure");
  const { file, line } = first?.span ?? scenario;
  const opening = `${lineLink(file, line, context, scenario.name)}: ${record(scenario)}`;
  if (!first) return opening;
  return [opening, reason([first, ...others]), trialLink(scenario, context)].filter(Boolean).join(" · ");
}

export function answerSection(context: Context): Section {
  const { changed, same } = comparedAnswers(context.result);
  const marks = (scenario: ScenarioResult) =>
    `${lineLink(scenario.file, scenario.line, context, scenario.name)}: ${answerMarks(scenario)}`;
  const changes = changed.map((scenario) =>
    paragraphs([marks(scenario), diffFence(answerLines(scenario, context.excerpt))]),
  );
  return {
    noun: "answer comparison",
    items: changed.length > 0 ? [...changes, ...same.map(marks)] : [],
    wrap: (items) => folded(answerTally(context.result) ?? "", paragraphs(items)),
    share: 0.8,
  };
}

export function closingLists(context: Context): Section[] {
  const { result } = context;
  const passed = withStanding(result, "passed");
  const hasRate = (scenario: ScenarioResult) => judgedTrials(scenario) > 1;
  return [
    foldedList(
      "Not finished",
      "unfinished scenario",
      unfinished(result).map(({ name }) => codeSpan(name)),
    ),
    foldedList(
      "Notes",
      "note",
      passingNotes(result).map(
        ({ note, names }) => `${someOf(names.map(codeSpan))}: ${plainText(shorten(note, context))}`,
      ),
    ),
    foldedList(
      "Skipped",
      "skipped scenario",
      withStanding(result, "skipped").map(
        ({ name, skip_reason: why }) => codeSpan(name) + (why ? `: ${plainText(why)}` : ""),
      ),
    ),
    foldedList(
      "Passed",
      "passed scenario",
      result.verdict === "passed" && !passed.some(hasRate)
        ? []
        : passed.map((scenario) => codeSpan(scenario.name) + (hasRate(scenario) ? `: ${record(scenario)}` : "")),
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
