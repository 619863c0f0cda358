import { duration, oneLine } from "../text.ts";
import { declineText } from "../view/decline.ts";
import { comparedWith } from "../view/summary.ts";
import { plainTestChange } from "../view/test-changes.ts";
import type { ReportView } from "../view.ts";
import { Facts, Glyph, type Links, Notes, revision, share, startTime } from "./parts.tsx";
import { categoryGroups, ScenarioList } from "./scenario-list.tsx";

export interface RunPageOptions {
  links: Links;
  /** In trials. */
  progress?: { finished: number; total: number };
}

/** A run's verdict and facts, above the list of its scenarios. */
export function RunPage({ view, links, progress }: RunPageOptions & { view: ReportView }) {
  return (
    <div id="run">
      <section id="summary" class="panel summary">
        <div class="heading">
          <Glyph tone={view.inProgress ? "running" : view.passedWithFailures ? "flaky" : view.verdict} />
          <div>
            <h1>{view.inProgress ? progressLine(view, progress) : view.headline}</h1>
            <Facts
              of={[
                `suite ${view.suite}`,
                `agent ${view.agent}${view.version === null ? "" : ` (${view.version})`}`,
                revision(view),
                comparedWith(view, oneLine),
              ]}
            />
          </div>
        </div>
        {view.inProgress ? (
          <progress aria-label="Trials finished" value={progress?.finished} max={progress?.total} />
        ) : (
          <CategoryBar view={view} />
        )}
        <Facts
          of={[startTime(view), duration(view.seconds), ...view.usage, view.answers?.tally, `run ${view.runId}`]}
        />
        <Notes
          of={[
            view.interrupted &&
              `The run was interrupted.${view.resumeCommand ? ` Resume it with: ${view.resumeCommand}` : ""}`,
            view.stop?.message,
            view.decline && declineText(view.decline, oneLine),
            ...view.datasets.map(({ name, summary }) => `${name}: ${summary}`),
            ...view.testChanges.map((change) => `Changes to the tests. ${plainTestChange(change)}`),
            ...view.warnings.map(
              ({ file, line, message, hint }) => `Warning at ${file}:${line}: ${message}${hint ? ` (${hint})` : ""}`,
            ),
            view.usageChange && `${view.usageChange}. These are means over the scenarios that both sides have.`,
            view.missingBaseline,
            ...view.notes,
          ]}
        />
      </section>
      <ScenarioList view={view} links={links} />
    </div>
  );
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
