import { type DiffPart, turnDiffs } from "../../diff.ts";
import { plural, printable } from "../../text.ts";
import { type Changes, conversationChanges } from "../../view/changes.ts";
import type { TrialView } from "../../view/trial.ts";
import type { Links } from "../parts.tsx";

/** How a trial differs from a conversation that passed, and from the previous run's answers. */
export function Comparison({ view }: { view: TrialView; links?: Links }) {
  const { failure, answers } = view.comparisons;
  const baseline = failure?.pair && conversationChanges(failure.pair.passing, failure.pair.failing);
  return (
    <>
      {baseline && <Diff title="Compared with a passing baseline conversation" changes={baseline} />}
      {answers && <Diff title="Answers changed since the previous run" changes={answers} />}
    </>
  );
}

function Diff({ title, changes }: { title: string; changes: Changes }) {
  const { rows, turnsLeftOut } = turnDiffs(changes);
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
