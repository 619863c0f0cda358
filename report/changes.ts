import type { RunResult, ScenarioResult } from "../core/types/run.ts";
import type { Excerpt } from "./conversation.ts";
import type { FindingGroup } from "./findings.ts";
import { standingOf } from "./standing.ts";
import { clipBytes, plural, printable } from "./text.ts";
import { answerDiff, conversationDiff, type DiffPart, type TurnDiffs } from "./word-diff.ts";

export interface DiffLine {
  sign: "-" | "+" | " ";
  text: string;
}

const SIDES = [
  { sign: "-", kind: "removed", open: "[-", close: "-]" },
  { sign: "+", kind: "added", open: "{+", close: "+}" },
] as const;
const LINE_BYTES = 2000;
const UNCHANGED_MIDDLE = /^(.{60}).{20,}(.{60})$/su;

const turnsWithin = (excerpt?: Excerpt) => excerpt && Math.min(8, Math.ceil(excerpt.entries / 4));

/** For the first failure of a regression: how its conversation differs from one that passed. */
export function regressionDiff([{ scenario, example }]: FindingGroup, excerpt?: Excerpt) {
  const isFirst = example === scenario.trials.find(({ status }) => status === "failed");
  if (!isFirst || standingOf(scenario) !== "regressed" || !scenario.baseline_transcript) return undefined;
  const diff = conversationDiff(scenario.baseline_transcript, example.transcript, turnsWithin(excerpt));
  const [first] = diff.rows;
  return {
    caption: first
      ? `It parts from a passing baseline conversation on turn ${first.turn} (- baseline, + here):`
      : "It reads the same as a passing baseline conversation, so the difference is in timing, usage or grading.",
    lines: diffLines(diff, excerpt),
  };
}

export function answerLines(scenario: ScenarioResult, excerpt?: Excerpt): DiffLine[] {
  return diffLines(answerDiff(scenario, turnsWithin(excerpt)), excerpt);
}

/** Printable lines. A changed message has one for each side, with the changed words marked as git marks them. */
function diffLines({ rows, turnsLeftOut }: TurnDiffs, excerpt?: Excerpt): DiffLine[] {
  const width = String(rows.at(-1)?.turn).length;
  const lines = rows.flatMap(({ turn, role, parts }) => {
    const label = `${String(turn).padStart(width)} ${role.padEnd(6)} `;
    return sidesOf(parts).flatMap(({ sign, text }) =>
      clipBytes(printable(text), excerpt?.entryBytes ?? LINE_BYTES)
        .split("\n")
        .map((line, index) => ({ sign, text: (index === 0 ? label : " ".repeat(label.length)) + line })),
    );
  });
  return turnsLeftOut > 0 ? [...lines, { sign: " ", text: `… ${plural(turnsLeftOut, "later turn")} left out` }] : lines;
}

function sidesOf(parts: DiffPart[]): DiffLine[] {
  const brief = (text: string) => text.replace(UNCHANGED_MIDDLE, "$1 … $2");
  if (parts.every(({ kind }) => kind === "same")) return parts.map(({ text }) => ({ sign: " ", text: brief(text) }));
  // Where no word is shared, marks would only repeat the sign.
  const marks = parts.some(({ kind, text }) => kind === "same" && /[\p{L}\p{N}]/u.test(text));
  return SIDES.map(({ sign, kind, open, close }) => ({
    sign,
    text: parts
      .filter((part) => part.kind === "same" || part.kind === kind)
      .map((part) => (part.kind === "same" ? brief(part.text) : marks ? open + part.text + close : part.text))
      .join(""),
  })).filter(({ text }) => text !== "");
}

/** Whether it says `assertions: none`, so that how its answers changed is all that it has to tell. */
export function onlyWatches({ trials }: ScenarioResult): boolean {
  return trials.every(({ checks }) => checks.every(({ assertion }) => assertion === "answers"));
}

/** The scripted scenarios that have a previous run. Among the changed, those that only watch come first. */
export function comparedAnswers(result: RunResult): { changed: ScenarioResult[]; same: ScenarioResult[] } {
  const compared = result.scenarios.filter(({ answers }) => answers?.length);
  const hasChanged = ({ answers = [] }: ScenarioResult) => answers.some((answer) => answer.changed);
  return {
    changed: compared.filter(hasChanged).sort((a, b) => Number(onlyWatches(b)) - Number(onlyWatches(a))),
    same: compared.filter((scenario) => !hasChanged(scenario)),
  };
}

/** Such as "turns 1, 3 changed; turn 2 the same". */
export function answerMarks({ answers = [] }: ScenarioResult): string {
  return [true, false]
    .flatMap((changed) => {
      const turns = answers.filter((answer) => answer.changed === changed).map(({ turn }) => turn);
      const mark = `${turns.length > 1 ? "turns" : "turn"} ${turns.join(", ")} ${changed ? "changed" : "the same"}`;
      return turns.length > 0 ? [mark] : [];
    })
    .join("; ");
}

/** Such as "2 of 7 answers changed since the previous run". */
export function answerTally(result: RunResult): string | undefined {
  const answers = result.scenarios.flatMap((scenario) => scenario.answers ?? []);
  const changed = answers.filter((answer) => answer.changed).length;
  if (answers.length === 0) return undefined;
  const all = plural(answers.length, "answer");
  return changed > 0 ? `${changed} of ${all} changed since the previous run` : `${all} the same as in the previous run`;
}
