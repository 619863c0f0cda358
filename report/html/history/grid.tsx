import { plural } from "../../text.ts";
import type { HistoryRun, ScenarioRow, Series } from "../../view/history.ts";
import { directionOf, readable } from "../direction.ts";
import { Facts, GLYPHS, type Links, scenarioAnchor } from "../parts.tsx";
import { Line } from "../text.tsx";
import { dayOf, MARKS, runLabel } from "./labels.ts";

/** Every cell is a link, so a row for each of a large dataset's scenarios would make a page of many megabytes. */
const MAX_ROWS = 300;

const LEGEND = (["passed", "failed", "flaky", "errored"] as const).map((tone) => `${GLYPHS[tone]} ${tone}`);

/** A row for each scenario and a column for each run. The style sheet opens it scrolled to the newest. */
export function Grid({ series: { runs, scenarios }, links }: { series: Series; links: Links }) {
  // Signing a link takes time, so each is made once.
  const columns = runs.map((run) => ({ run, url: links.run(run.runId) }));
  const days = Map.groupBy(runs, ({ startedAt }) => startedAt.slice(0, 10));
  const leftOff = scenarios.length - MAX_ROWS;
  const subject = runs[0]?.checks ? "Check" : "Scenario";
  return (
    <section class="panel">
      <h2>{subject}s by run</h2>
      <Facts
        of={[
          ...LEGEND,
          `${GLYPHS.skipped} skipped or not finished`,
          runs.some(({ mark }) => mark) && "runs in outline are left out of the figures",
        ]}
      />
      <div class="scroll">
        <table class="grid">
          <thead>
            <tr class="days">
              <td />
              {Array.from(days.values(), (alike) => (
                <th colspan={alike.length}>{dayOf(alike[0] as HistoryRun)}</th>
              ))}
            </tr>
            <tr>
              <th scope="col">{subject}</th>
              {columns.map(({ run, url }) => (
                <th scope="col">
                  {run.mark && <span class="mark">{MARKS[run.mark]}</span>}
                  <a href={url} title={runLabel(run)}>
                    {run.number}
                  </a>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {scenarios.slice(0, MAX_ROWS).map(({ name, flips, cells }) => (
              <tr>
                <th scope="row">
                  <Name of={name} />
                  {flips > 0 && <span class="flips">{plural(flips, "flip")}</span>}
                </th>
                {columns.map((column, at) => (
                  <Cell cell={cells[at]} {...column} />
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {leftOff > 0 && (
        <p class="quiet">{`Not shown: the ${plural(leftOff, "steadiest scenario")}. Each run's page lists all.`}</p>
      )}
    </section>
  );
}

/** A name that wraps after its underscores, where it has to wrap. */
function Name({ of }: { of: string }) {
  const text = readable(of);
  if (directionOf(text))
    return (
      <p>
        <Line of={of} />
      </p>
    );
  return <p>{text.split(/(?<=_)/).map((part) => [part, <wbr />])}</p>;
}

function Cell({ cell, run, url }: { cell: ScenarioRow["cells"][number]; run: HistoryRun; url: string }) {
  if (!cell) return <td />;
  const { status, unfinished, passed_trials: passed, failed_trials: failed, index } = cell;
  const tone = unfinished || status === "unchanged" ? "skipped" : status;
  const score = failed > 0 ? `, passed ${passed} of ${passed + failed}` : "";
  const label = `Run ${run.number}: ${unfinished ? "not finished" : status}${score}`;
  return (
    <td class={run.mark ? `${tone} marked` : tone}>
      {/* The arrow keys reach it. Tab would have to pass thousands. */}
      <a href={run.checks ? url : `${url}#${scenarioAnchor(index)}`} title={label} aria-label={label} tabindex={-1}>
        {GLYPHS[tone]}
      </a>
    </td>
  );
}
