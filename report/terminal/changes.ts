import type { RunResult, ScenarioResult } from "../../core/types/run.ts";
import { answerLines, answerMarks, comparedAnswers, type DiffLine, onlyWatches } from "../changes.ts";
import { scenarioFindings, someOf } from "../findings.ts";
import { judgedTrials, LISTED, record, withStanding } from "../standing.ts";
import { clipBytes, oneLine } from "../text.ts";
import type { Paint } from "./index.ts";

/** A model words most answers anew on each run, which must not bury the verdict. */
const MOST_ANSWER_DIFFS = 5;
const REASON_BYTES = 200;
const SIGN_COLOURS = { "-": "red", "+": "green", " ": "dim" } as const;

export function paintDiff(lines: DiffLine[], paint: Paint): string[] {
  return lines.map(({ sign, text }) => ` ${paint(SIGN_COLOURS[sign], `${sign} ${text}`)}`);
}

/** Fixed, flaky and known failures, then the pass rates of what passed more than once. */
export function standingLines(result: RunResult, paint: Paint, showPath = (path: string) => path): string[] {
  const listed = LISTED.flatMap(({ standing, label }) =>
    withStanding(result, standing).flatMap((scenario) => [
      `${paint(standing === "fixed" ? "green" : "yellow", label)} ${oneLine(scenario.name)}: ${record(scenario)}`,
      ...scenarioFindings(scenario)
        .filter(({ kind }) => kind === "failure")
        .slice(0, 1)
        .map(({ span, headline }) => `${showPath(span.file)}:${span.line}: ${clipBytes(headline, REASON_BYTES)}`)
        .map((text) => `   ${paint("dim", oneLine(text))}`),
    ]),
  );
  const repeated = withStanding(result, "passed").filter((scenario) => judgedTrials(scenario) > 1);
  const rates = [...Map.groupBy(repeated, record)].map(
    ([text, alike]) => `${paint("green", "PASS")} ${oneLine(someOf(alike.map(({ name }) => name)))}: ${text}`,
  );
  return [...listed, ...rates];
}

/** A regression's diff is already above, with its failure. */
function showsDiff(scenario: ScenarioResult, index: number): boolean {
  if (scenario.blocking && scenario.baseline_transcript) return false;
  return index < MOST_ANSWER_DIFFS || onlyWatches(scenario);
}

export function answerReport(result: RunResult, paint: Paint): string[] {
  const { changed, same } = comparedAnswers(result);
  if (changed.length === 0) return [];
  return [
    ...changed.flatMap((scenario, index) => [
      `${paint("cyan", "CHANGED")} ${oneLine(scenario.name)}: ${answerMarks(scenario)}`,
      ...(showsDiff(scenario, index) ? paintDiff(answerLines(scenario), paint) : []),
    ]),
    ...(same.length > 0 ? [`${paint("dim", "SAME")} ${oneLine(someOf(same.map(({ name }) => name)))}`] : []),
  ];
}
