import { isOver, type RunSummary, type ScenarioSummary } from "../../core/types/run.ts";
import { totalSpending } from "../../core/types/usage.ts";
import { duration, headline, tallies } from "../headline.ts";
import { percent } from "../standing.ts";
import { oneLine, plural } from "../text.ts";
import type { Links } from "./links.ts";
import { Badge, Facts, GLYPHS, milliseconds, moment, revision } from "./parts.tsx";
import { Plot } from "./plot.tsx";
import { isGoingOn } from "./run.tsx";

type Cell = Pick<ScenarioSummary, "name" | "status" | "blocking" | "passed_trials" | "failed_trials">;

export interface HistoryEntry {
  run: RunSummary;
  scenarios: Cell[];
  latency_ms: number | null;
}

export interface HistoryOptions {
  links: Links;
  suites: string[];
  suite: string;
}

export function HistoryView({ history, links, suites, suite }: HistoryOptions & { history: HistoryEntry[] }) {
  const series = seriesOf(history);
  return (
    <>
      <div class="filters">
        <h1>History of {oneLine(suite)}</h1>
        {links.history && suites.length > 1 && (
          <nav class="chips" aria-label="Suites">
            {suites.map((name) => (
              <a href={links.history?.(name)} aria-current={name === suite ? "page" : undefined}>
                {oneLine(name)}
              </a>
            ))}
          </nav>
        )}
      </div>
      {series.map(([name, finished], at) => (
        <>
          {series.length > 1 && <h2>{oneLine(name)}</h2>}
          {(at === 0 || finished.length > 1) && <Plots history={finished} />}
          <Grid history={finished} links={links} />
        </>
      ))}
      {history.length > 0 ? (
        <Runs history={history} links={links} />
      ) : (
        <p class="panel">
          No runs yet. Start one with <code>tableread run</code>.
        </p>
      )}
    </>
  );
}

/**
 * The finished runs of each agent and version, oldest first: a difference between two of those is no flakiness.
 * What the suite plays by itself comes before what a run had to ask for.
 */
function seriesOf(history: HistoryEntry[]): [string, HistoryEntry[]][] {
  const series = Map.groupBy(
    history.filter(({ run }) => isOver(run.status)),
    ({ run }) => `Agent ${run.agent}${run.version === null ? "" : `, version ${run.version}`}`,
  );
  const isAskedFor = (runs: HistoryEntry[]) => runs.every(({ run }) => run.selection?.version ?? run.selection?.agent);
  return [...series]
    .sort(([, a], [, b]) => Number(isAskedFor(a)) - Number(isAskedFor(b)))
    .map(([name, runs]) => [name, runs.toReversed()]);
}

function Plots({ history }: { history: HistoryEntry[] }) {
  const points = (measure: (entry: HistoryEntry) => number | null | undefined) =>
    history.map((entry) => ({ label: moment(entry.run), value: measure(entry) ?? undefined }));
  return (
    <div class="plots">
      <Plot title="Trials passed" points={points(passRate)} show={percent} top={1} />
      <Plot title="Cost of a run" points={points(({ run }) => totalSpending(run.usage).cost_usd)} show={dollars} />
      <Plot
        title="Latency of a turn, over all trials"
        points={points((entry) => entry.latency_ms)}
        show={milliseconds}
      />
    </div>
  );
}

const dollars = (usd: number) => `$${Number(usd.toPrecision(3))}`;

function passRate({ scenarios }: HistoryEntry): number | undefined {
  const passed = scenarios.reduce((sum, cell) => sum + cell.passed_trials, 0);
  const failed = scenarios.reduce((sum, cell) => sum + cell.failed_trials, 0);
  return passed + failed > 0 ? passed / (passed + failed) : undefined;
}

/** How often a scenario went between passing and failing, within a run or from one to the next. */
function flips(cells: (Cell | undefined)[]): number {
  const judged = cells.flatMap((cell) => (cell && cell.passed_trials + cell.failed_trials > 0 ? [cell.status] : []));
  const steady = judged.filter((status) => status === "passed" || status === "failed");
  const changes = steady.filter((status, at) => at > 0 && status !== steady[at - 1]).length;
  return changes + judged.filter((status) => status === "flaky").length;
}

function Grid({ history, links }: { history: HistoryEntry[]; links: Links }) {
  const columns = history.map(({ scenarios }) => new Map(scenarios.map((cell) => [cell.name, cell])));
  const rows = [...new Set(columns.toReversed().flatMap((column) => [...column.keys()]))]
    .map((name) => {
      const cells = columns.map((column) => column.get(name));
      return { name, cells, flips: flips(cells), failures: cells.filter((cell) => cell?.failed_trials).length };
    })
    .sort((a, b) => b.flips - a.flips || b.failures - a.failures);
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
              {history.map(({ run }, at) => (
                <th>
                  <a href={links.run(run.run_id)} title={`${moment(run)} ${revision(run)}`}>
                    {at + 1}
                  </a>
                </th>
              ))}
              <td />
            </tr>
          </thead>
          <tbody>
            {rows.map((row) => (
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

function gridCell(cell: Cell | undefined) {
  if (!cell) return <td />;
  const { status, passed_trials: passed, failed_trials: failed, blocking } = cell;
  const title = failed > 0 ? `${passed}/${passed + failed} passed${blocking ? ", blocking" : ""}` : undefined;
  return (
    <td class={status} title={title}>
      {GLYPHS[status]}
    </td>
  );
}

function Runs({ history, links }: { history: HistoryEntry[]; links: Links }) {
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
          {history.map(({ run }) => {
            const going = isGoingOn(run);
            const tone = going ? "running" : run.verdict;
            return (
              <tr>
                <td>
                  <Badge tone={tone}>{tone}</Badge>
                </td>
                <td>
                  <a class="name" href={links.run(run.run_id)}>
                    {headline(run)}
                  </a>
                  <Facts of={[moment(run), revision(run), run.agent, run.version, ...(going ? [] : tallies(run))]} />
                </td>
                <td class="number">{duration(run.duration_seconds)}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
