import { plural, printable } from "../text.ts";
import { answerDiff, conversationDiff, type DiffPart, type TurnDiffs } from "../word-diff.ts";
import type { TrialProps } from "./trial.tsx";

/** How a failed trial differs from a passing one of the baseline, and how the answers changed since the last run. */
export function Changes({ scenario, trial, options }: Omit<TrialProps, "run">) {
  const baseline = trial.status === "failed" ? scenario.baseline_transcript : undefined;
  // Answers are compared on a scenario's first judged trial only.
  const isCompared = options.statuses.findIndex((status) => status !== "errored") === options.trial;
  return (
    <>
      {baseline && (
        <Diff title="Against a passing baseline conversation" of={conversationDiff(baseline, trial.transcript)} />
      )}
      {isCompared && (
        <Diff title="Answers changed since the previous run" of={answerDiff({ ...scenario, trials: [trial] })} />
      )}
    </>
  );
}

function Diff({ title, of: { rows, turnsLeftOut } }: { title: string; of: TurnDiffs }) {
  if (rows.length === 0) return null;
  return (
    <section class="panel diff">
      <h2>
        {title}
        <span class="quiet">
          <del>before</del> <ins>now</ins>
        </span>
      </h2>
      <dl>
        {rows.map(({ turn, role, parts }) => (
          <>
            <dt>{`${turn} ${role}`}</dt>
            <dd class="text">{parts.map(words)}</dd>
          </>
        ))}
      </dl>
      {turnsLeftOut > 0 && <p class="quiet">{plural(turnsLeftOut, "later turn")} left out</p>}
    </section>
  );
}

function words({ kind, text }: DiffPart) {
  const shown = printable(text);
  if (kind === "same") return shown;
  return kind === "added" ? <ins>{shown}</ins> : <del>{shown}</del>;
}
