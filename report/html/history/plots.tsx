import type { Child } from "hono/jsx";
import { milliseconds, percent } from "../../text.ts";
import type { HistoryRun, Series } from "../../view/history.ts";
import type { TrendPoint } from "../../view/trend.ts";
import { type Links, share } from "../parts.tsx";
import { commitAndTime, dayOf, runLabel } from "./labels.ts";

const dollars = (usd: number) => `$${Number(usd.toPrecision(3))}`;
const MAX_TICKS = 4;

/** The pass rate, latency and cost of the runs that count. */
export function Plots({ series: { counted, trends, latencyStep }, links }: { series: Series; links: Links }) {
  const common = { runs: counted, links };
  const hasSeveral = trends.latencyMs.filter(({ continues }) => continues).length > 1;
  return (
    <div class="plots">
      <Plot title="Pass rate" points={trends.passRate} show={percent} top={1} {...common} />
      <Plot title="Latency of a turn" points={trends.latencyMs} show={milliseconds} {...common}>
        {latencyStep ? <Step {...latencyStep} links={links} /> : hasSeveral && "No clear rise or fall."}
      </Plot>
      <Plot title="Cost of a run" points={trends.costUsd} show={dollars} {...common} />
    </div>
  );
}

function Step({ since, ratio, links }: NonNullable<Series["latencyStep"]> & { links: Links }) {
  return (
    <>
      <b class={ratio > 1 ? "flaky" : "passed"}>
        {ratio > 1 ? "Rose" : "Fell"} {Math.round(Math.abs(ratio - 1) * 100)}%
      </b>{" "}
      in <a href={links.run(since.runId)}>run {since.number}</a> ({commitAndTime(since)}).
    </>
  );
}

interface PlotProps {
  title: string;
  /** Oldest first, with a point for each. */
  runs: HistoryRun[];
  points: TrendPoint[];
  links: Links;
  show(value: number): string;
  /** The top of the scale, which starts at zero. By default the largest value. */
  top?: number;
  /** A remark under the plot. */
  children?: Child;
}

function Plot({ title, runs, points, links, show, top, children }: PlotProps) {
  const most = top ?? Math.max(0, ...points.flatMap(({ value }) => value ?? []));
  // Each run has a strip of the plot with its point in the middle, and all of the strip is its link.
  const xOf = (at: number) => share(at + 0.5, runs.length);
  const dots = runs.flatMap((run, at) => {
    const { value, continues } = points[at] as TrendPoint;
    if (value === undefined) return [];
    const y = most > 0 ? share(most - value, most) : "100%";
    const text = show(value) + (run.errored > 0 ? ` without ${run.errored} errored` : "");
    return { run, continues, text, left: share(at, runs.length), x: xOf(at), y };
  });
  const latest = dots.at(-1);
  if (!latest) return null;
  const isBroken = dots.slice(1).some(({ continues }) => !continues);
  return (
    <figure class="panel plot">
      <figcaption>
        {title} <b>{latest.run === runs.at(-1) ? latest.text : "–"}</b>
      </figcaption>
      {/* biome-ignore lint/a11y/useSemanticElements: A fieldset cannot draw, and the role `img` would hide the links. */}
      <svg role="group" aria-label={`${title}, oldest run first: ${dots.map(({ text }) => text).join(", ")}`}>
        <line class="axis" x2="100%" />
        <line class="axis" x2="100%" y1="100%" y2="100%" />
        <text y="-9">{`0 to ${show(most)}`}</text>
        {ticks(runs.length).map((at) => (
          <Tick run={runs[at] as HistoryRun} x={xOf(at)} />
        ))}
        {dots.map(({ continues, x, y }, at) => {
          const before = dots[at - 1];
          return continues && before && <line x1={before.x} y1={before.y} x2={x} y2={y} />;
        })}
        {dots.map(({ run, text, left, x, y }) => (
          // The grid and the list lead a keyboard to the same runs.
          <a href={links.run(run.runId)} tabindex={-1}>
            <title>{`${runLabel(run)}: ${text}`}</title>
            <rect x={left} y="-8" width={share(1, runs.length)} height="96" />
            <circle cx={x} cy={y} r={runs.length > 15 ? 2.5 : 4} />
          </a>
        ))}
      </svg>
      {(children || isBroken) && (
        <p class="quiet remark">
          {children} {isBroken && "The line breaks where the judged scenarios changed."}
        </p>
      )}
    </figure>
  );
}

/** The positions that the x axis labels: the last, and a few at even steps before it. */
function ticks(count: number): number[] {
  const step = Math.ceil(count / MAX_TICKS);
  return Array.from({ length: Math.ceil(count / step) }, (_, at) => count - 1 - at * step).reverse();
}

function Tick({ run, x }: { run: HistoryRun; x: string }) {
  return (
    <g class="tick">
      <line class="axis" x1={x} x2={x} y2="100%" />
      <text x={x} y="100%" dy="18">{`run ${run.number}`}</text>
      <text x={x} y="100%" dy="31">
        {dayOf(run)}
      </text>
    </g>
  );
}
