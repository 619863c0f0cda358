import { isOver } from "../../core/types/run.ts";
import { duration, someOf } from "../text.ts";
import { declineText } from "../view/decline.ts";
import { type AffectedGroup, IGNORE_ADVICE, MAX_AFFECTED_GROUPS } from "../view/reuse.ts";
import { comparedWith } from "../view/summary.ts";
import { plainTestChange } from "../view/test-changes.ts";
import type { ReportView } from "../view.ts";
import { SharedCauses } from "./causes.tsx";
import { CheckTable } from "./check-table.tsx";
import { directionOf } from "./direction.ts";
import { Facts, Glyph, Keys, type Links, Notes, revision, share, startTime, type Tone } from "./parts.tsx";
import { categoryGroups, ScenarioList } from "./scenario-list.tsx";

export interface RunPageOptions {
  links: Links;
  /** In trials. */
  progress?: { finished: number; total: number };
}

/** A run's verdict and facts, above the list of its scenarios. */
export function RunPage({ view, links, progress }: RunPageOptions & { view: ReportView }) {
  // What is said about the run as a whole can still change until then.
  const isDecided = isOver(view.status);
  return (
    <div id="run" data-run={view.runId}>
      <section id="summary" class="panel summary">
        <div class="heading">
          <Glyph tone={toneOf(view)} />
          <div>
            <h1>{view.inProgress ? progressLine(view, progress) : view.headline}</h1>
            <Facts
              of={[
                `${view.checks ? "checks" : "suite"} ${view.suite}`,
                !view.checks && `agent ${view.agent}${view.version === null ? "" : ` (${view.version})`}`,
                revision(view),
                comparedWith(view, inSentence),
              ]}
            />
          </div>
        </div>
        {view.inProgress ? (
          <progress aria-label="Trials finished" value={progress?.finished} max={progress?.total} />
        ) : (
          !view.checks && <CategoryBar view={view} />
        )}
        <Facts
          of={[
            ...(view.checks ? view.tallies : []),
            startTime(view),
            !view.interrupted && duration(view.seconds),
            ...view.usage,
            view.answers?.tally,
            `run ${view.runId}`,
          ]}
        />
        <Notes
          of={[
            view.resumeCommand && `Resume it with: ${view.resumeCommand}`,
            view.stop?.message,
            isDecided && view.decline && declineText(view.decline, String, inSentence),
            ...view.datasets.map(({ name, summary }) => isDecided && `${inSentence(name)}: ${summary}`),
            ...view.testChanges.map((change) => `Changes to the tests. ${plainTestChange(change)}`),
            ...view.warnings.map(
              ({ file, line, message, hint }) => `Warning at ${file}:${line}: ${message}${hint ? ` (${hint})` : ""}`,
            ),
            ...view.affected.slice(0, MAX_AFFECTED_GROUPS).map(affectedNote),
            view.unchangedNote,
            isDecided && view.usageChange,
            view.missingBaseline,
            ...view.notes,
          ]}
        />
      </section>
      {view.checks && <CheckTable checks={view.checks} />}
      <SharedCauses view={view} links={links} />
      <ScenarioList view={view} links={links} />
      <Keys of={{ "/": "search", j: "next scenario", k: "previous scenario", Enter: "open" }} />
    </div>
  );
}

function affectedNote({ names, cause, lines, ignore }: AffectedGroup): string {
  const advice = ignore ? [`${IGNORE_ADVICE} ${ignore}`] : [];
  return [`Affected by ${cause}: ${someOf(names.map(inSentence))}.`, ...lines, ...advice].join("\n");
}

/** A right-to-left name is put in quotes, since `Text` lays a quotation out in its own direction. */
function inSentence(name: string): string {
  return directionOf(name) === "rtl" ? `"${name}"` : name;
}

function toneOf({ inProgress, interrupted, passedWithFailures, verdict }: ReportView): Tone {
  if (inProgress) return "running";
  if (interrupted) return "errored";
  return passedWithFailures ? "flaky" : verdict;
}

function progressLine({ status }: ReportView, progress: RunPageOptions["progress"]): string {
  if (status === "queued") return "Waiting to start";
  return progress ? `Running: ${progress.finished} of ${progress.total} trials finished` : "Running";
}

/** A bar that shows each category's share of the scenarios. */
function CategoryBar({ view }: { view: ReportView }) {
  const total = view.scenarios.length;
  let before = 0;
  return (
    <svg class="shares" aria-hidden="true">
      {categoryGroups(view).map(({ tone, scenarios }) => {
        const x = share(before, total);
        before += scenarios.length;
        return <rect class={tone} x={x} width={share(scenarios.length, total)} height="100%" />;
      })}
    </svg>
  );
}
