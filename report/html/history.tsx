import { duration, milliseconds, oneLine, percent, plural } from "../text.ts";
import type { HistoryCell, HistoryView, MeasuredRun, Series } from "../view/history.ts";
import type { SummaryView } from "../view/summary.ts";
import { Badge, Facts, GLYPHS, type Links, revision, share, startTime } from "./parts.tsx";

export interface HistoryPageOptions {
  links: Links;
  suites: string[];
  suite: string;
}

/** Plots and a grid of scenarios for each series of runs, and then a list of all the runs. */
export function HistoryPage({
  view: { runs, series },
  links,
  suites,
  suite,
}: HistoryPageOptions & { view: HistoryView }) {
  return (
    <>
      <div class="filters">
        <h1>History of {oneLine(suite)}</h1>
        {links.history && suites.length > 1 && (
          <nav class="chips" aria-label="Suites">
            {suites.map((name) => (
              <a href={links.history?.({ suite: name })} aria-current={name === suite ? "page" : undefined}>
                {oneLine(name)}
              </a>
            ))}
          </nav>
        )}
      </div>
      {series.map((one, at) => (
        <>
          {series.length > 1 && <h2>{oneLine(one.name)}</h2>}
          {(at === 0 || one.runs.length > 1) && <Plots runs={one.runs} />}
          <Grid series={one} links={links} />
        </>
      ))}
      {runs.length > 0 ? (
        <Runs runs={runs} links={links} />
      ) : (
        <p class="panel">
          No runs yet. Start one with <code>tableread run</code>.
        </p>
      )}
    </>
  );
}

function Plots({ runs }: { runs: MeasuredRun[] }) {
  const points = (measure: "passRate" | "costUsd" | "latencyMs") =>
    runs.map((run) => ({ label: startTime(run), value: run[measure] }));
  return (
    <div class="plots">
      <Plot title="Trials passed" points={points("passRate")} show={percent} top={1} />
      <Plot title="Cost of a run" points={points("costUsd")} show={dollars} />
      <Plot title="Latency of a turn, over all trials" points={points("latencyMs")} show={milliseconds} />
    </div>
  );
}

const dollars = (usd: number) => `$${Number(usd.toPrecision(3))}`;

interface PlotProps {
  title: string;
  /** Oldest first. A run without the measure leaves a gap. */
  points: { label: string; value: number | undefined }[];
  show(value: number): string;
  /** The top of the scale, which starts at zero. By default the largest value. */
  top?: number;
}

function Plot({ title, points, show, top }: PlotProps) {
  const values = points.flatMap(({ value }) => value ?? []);
  const latest = values.at(-1);
  const most = top ?? Math.max(0, ...values);
  const dots = points.map(({ label, value }, at) => {
    if (value === undefined) return undefined;
    const x = points.length > 1 ? share(at, points.length - 1) : "50%";
    return { x, y: most > 0 ? share(most - value, most) : "100%", label: `${label}: ${show(value)}` };
  });
  return (
    <figure class="panel plot">
      <figcaption>
        {title} <b>{latest === undefined ? "–" : show(latest)}</b>
      </figcaption>
      {latest === undefined ? (
        <p class="quiet">None of these runs measured it.</p>
      ) : (
        <svg role="img" aria-label={`${title}, oldest run first: ${values.map(show).join(", ")}`}>
          <line class="axis" x2="100%" />
          <line class="axis" x2="100%" y1="100%" y2="100%" />
          <text y="-7">{show(most)}</text>
          <text y="100%" dy="15">
            0
          </text>
          {dots.map((dot, at) => {
            const before = dots[at - 1];
            return dot && before && <line x1={before.x} y1={before.y} x2={dot.x} y2={dot.y} />;
          })}
          {dots.map(
            (dot) =>
              dot && (
                <circle cx={dot.x} cy={dot.y} r="3.5">
                  <title>{dot.label}</title>
                </circle>
              ),
          )}
        </svg>
      )}
    </figure>
  );
}

function Grid({ series: { runs, scenarios }, links }: { series: Series; links: Links }) {
  return (
    <section class="panel">
      <h2>Scenarios by run</h2>
      <Facts
        of={[
          "least steady first",
          "newest run on the right",
          "✓ passed",
          "✕ failed",
          "~ flaky",
          "! errored",
          "– skipped",
        ]}
      />
      <div class="scroll">
        <table class="grid">
          <thead>
            <tr>
              <th>Scenario</th>
              {runs.map((run, at) => (
                <th>
                  <a href={links.run(run.runId)} title={`${startTime(run)} ${revision(run)}`}>
                    {at + 1}
                  </a>
                </th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {scenarios.map((row) => (
              <tr>
                <th scope="row">{oneLine(row.name)}</th>
                {row.cells.map(gridCell)}
                <td class="flips">{row.flips > 0 && plural(row.flips, "flip")}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </section>
  );
}

function gridCell(cell: HistoryCell | undefined) {
  if (!cell) return <td />;
  const { status, passed_trials: passed, failed_trials: failed, blocking } = cell;
  const title = failed > 0 ? `${passed}/${passed + failed} passed${blocking ? ", blocking" : ""}` : undefined;
  return (
    <td class={status} title={title}>
      {GLYPHS[status]}
    </td>
  );
}

function Runs({ runs, links }: { runs: SummaryView[]; links: Links }) {
  return (
    <section class="panel flush">
      <table class="list">
        <thead>
          <tr>
            <th class="status">Verdict</th>
            <th>Run</th>
            <th class="number">Time</th>
          </tr>
        </thead>
        <tbody>
          {runs.map((run) => {
            const tone = run.inProgress ? "running" : run.verdict;
            return (
              <tr>
                <td>
                  <Badge tone={tone}>{tone}</Badge>
                </td>
                <td>
                  <a class="name" href={links.run(run.runId)}>
                    {run.headline}
                  </a>
                  <Facts
                    of={[startTime(run), revision(run), run.agent, run.version, ...(run.inProgress ? [] : run.tallies)]}
                  />
                </td>
                <td class="number">{duration(run.seconds)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
