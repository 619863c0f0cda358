// What a terminal lists before the failures.
import { answerLines } from "../diff.ts";
import { oneLine, someOf } from "../text.ts";
import { shortReason } from "../view/cause-groups.ts";
import { COUNT_HEADINGS } from "../view/graded-logs.ts";
import { IGNORE_ADVICE, MAX_AFFECTED_GROUPS } from "../view/reuse.ts";
import type { ScenarioView } from "../view/scenario.ts";
import { plainTestChange } from "../view/test-changes.ts";
import type { ReportView } from "../view.ts";
import { columns } from "./columns.ts";
import { paintComparison, type TerminalStyle } from "./findings.ts";

const MAX_REASONS = 3;

/** The categories that do not block and are still worth a line for each scenario. */
const LISTED = [
  { category: "deciding", label: "DECIDING", colour: "yellow" },
  { category: "fixed", label: "FIXED", colour: "green" },
  { category: "flaky", label: "FLAKY", colour: "yellow" },
  { category: "known_failure", label: "KNOWN", colour: "yellow" },
  { category: "non_blocking", label: "WARN", colour: "yellow" },
] as const;

/** The scenarios whose answers changed since the previous run, and then those whose answers did not. */
export function changedAnswerLines({ answers }: ReportView, style: TerminalStyle): string[] {
  if (!answers?.changed.length) return [];
  const { paint } = style;
  return [
    ...answers.changed.flatMap((scenario) => [
      `${paint("cyan", "CHANGED")} ${oneLine(scenario.name)}: ${scenario.answers?.summary}`,
      ...(scenario.answers ? paintComparison(answerLines(scenario.answers.changes), style) : []),
    ]),
    ...(answers.same.length > 0 ? [`${paint("dim", "SAME")} ${namesOf(answers.same)}`] : []),
  ];
}

/** The pass counts of the scenarios that passed more than once, and then fixed, flaky and known failures. */
export function categoryLines({ ungrouped: byCategory }: ReportView, { paint, showPath }: TerminalStyle): string[] {
  const listed = LISTED.flatMap(({ category, label, colour }) =>
    (byCategory[category] ?? []).flatMap(({ name, passCount, failingSince = "", failures }) => {
      const reasons = failures
        .flatMap(({ checks }) => checks)
        .slice(0, MAX_REASONS)
        .map(({ span, message }) => `${showPath(span.file)}:${span.line}: ${shortReason(message)}`);
      return [
        `${paint(colour, label)} ${oneLine(`${name}: ${passCount} ${failingSince}`)}`,
        ...reasons.map((reason) => `   ${paint("dim", oneLine(reason))}`),
      ];
    }),
  );
  const repeated = (byCategory.passed ?? []).filter(({ judgedTrials }) => judgedTrials > 1);
  const passed = [...Map.groupBy(repeated, ({ passCount }) => passCount)].map(
    ([passCount, alike]) => `${paint("green", "PASS")} ${namesOf(alike)}: ${oneLine(passCount)}`,
  );
  return [...passed, ...listed];
}

/** With reuse: what made scenarios be played live, and what the others prove. */
export function reuseLines({ affected, unchangedNote }: ReportView, { paint }: TerminalStyle): string[] {
  const leftOut = affected.slice(MAX_AFFECTED_GROUPS).flatMap(({ names }) => names);
  return [
    ...affected
      .slice(0, MAX_AFFECTED_GROUPS)
      .flatMap(({ names, cause, lines, ignore }) => [
        `${paint("cyan", "AFFECTED")} ${oneLine(someOf(names))}: ${cause}`,
        ...[...lines, ...(ignore ? [IGNORE_ADVICE, ignore] : [])].map((line) => `   ${paint("dim", line)}`),
      ]),
    ...(leftOut.length > 0 ? [`${paint("cyan", "AFFECTED")} ${oneLine(someOf(leftOut))}: other differences`] : []),
    ...(unchangedNote ? [`${paint("green", "UNCHANGED")} ${unchangedNote}`] : []),
  ];
}

/** Notes, and what was skipped or not finished. */
export function noteLines(view: ReportView, { paint }: TerminalStyle): string[] {
  const notes = [
    ...(view.missingBaseline ? [view.missingBaseline] : []),
    ...view.notes,
    ...view.passedTrialNotes.map(({ note, names }) => `${someOf(names)}: ${note}`),
  ];
  return [
    ...notes.map((note) => `${paint("cyan", "NOTE")} ${oneLine(note)}`),
    ...(view.ungrouped.skipped ?? []).map(
      ({ name, skipReason }) => `${paint("dim", "SKIP")} ${oneLine(skipReason ? `${name}: ${skipReason}` : name)}`,
    ),
    ...(view.unfinished.length > 0 ? [`Not finished: ${namesOf(view.unfinished)}`] : []),
  ];
}

/** For graded logs: how each check did. */
export function checkTableLines({ checks }: ReportView, { showPath }: TerminalStyle): string[] {
  if (!checks) return [];
  const rows = checks.map(({ counts, span, label }) => [
    ...counts.map(String),
    `${showPath(span.file)}:${span.line}`,
    label,
  ]);
  return [columns([[...COUNT_HEADINGS, "Check", ""], ...rows]).trimEnd()];
}

export function testChangeLines({ testChanges }: ReportView, { paint }: TerminalStyle): string[] {
  return testChanges.map(
    (change) => `${paint(change.weakens ? "yellow" : "cyan", "TESTS")} ${oneLine(plainTestChange(change))}`,
  );
}

function namesOf(scenarios: ScenarioView[]): string {
  return oneLine(someOf(scenarios.map(({ name }) => name)));
}
