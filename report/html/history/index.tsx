import { duration, oneLine, plural } from "../../text.ts";
import type { Break, HistoryRun, HistoryView } from "../../view/history.ts";
import { Badge, Facts, Glyph, type HistoryQuery, Keys, type Links, revision, startTime, type Tone } from "../parts.tsx";
import { Line } from "../text.tsx";
import { Grid } from "./grid.tsx";
import { commitAndTime, MARKS } from "./labels.ts";
import { Plots } from "./plots.tsx";

/** The runs of one branch. Those of its pull request, which have a `base`, are kept apart from its own. */
export interface Branch {
  branch: string | null;
  base: string | null;
}

export interface HistoryPageOptions {
  links: Links;
  suites: string[];
  suite: string;
  /** The one that ran last comes first. */
  branches: Branch[];
  shown: Branch;
}

const BRANCHES_UNFOLDED = 4;
const NAMES_SHOWN = 5;

/** The query of the history page that shows a suite on a branch. */
export function historyQuery(suite: string, { branch, base }: Branch): HistoryQuery {
  return { suite, branch: branch ?? "", base: base ?? undefined };
}

/** What is failing, plots and a grid of scenarios for each series of runs, and then a list of all the runs. */
export function HistoryPage({ view: { runs, series }, ...options }: HistoryPageOptions & { view: HistoryView }) {
  const { links } = options;
  return (
    <>
      <Heading {...options} />
      {series.map((one, at) => (
        <>
          {series.length > 1 && <h2>{oneLine(one.name)}</h2>}
          {one.breaks.length > 0 && <Breaks breaks={one.breaks} links={links} />}
          {one.counted.length > (at === 0 ? 0 : 1) && <Plots series={one} links={links} />}
          {one.counted.length === 0 && (
            <p class="panel quiet">The figures need a run that played the whole suite to its end, and there is none.</p>
          )}
          <Grid series={one} links={links} />
        </>
      ))}
      <Runs runs={runs} links={links} />
      <Keys of={{ j: "older run", k: "newer run", "← ↑ ↓ →": "move in the grid", Enter: "open" }} />
    </>
  );
}

function branchName({ branch, base }: Branch): string {
  const name = oneLine(branch ?? "no branch");
  return base === null ? name : `${name} (pull request into ${oneLine(base)})`;
}

function Heading({ links, suites, suite, branches, shown }: HistoryPageOptions) {
  const chip = (one: Branch) => (
    <a href={links.history?.(historyQuery(suite, one))} aria-current={one === shown ? "page" : undefined}>
      <Line of={branchName(one)} />
    </a>
  );
  // A branch that pull requests go into comes first, however many of them have run since.
  const bases = new Set(branches.map(({ base }) => base));
  const isBase = ({ branch, base }: Branch) => Number(base === null && bases.has(branch));
  const ordered = branches.toSorted((a, b) => isBase(b) - isBase(a));
  const isUnfolded = (one: Branch, at: number) => at < BRANCHES_UNFOLDED || one === shown;
  const folded = ordered.filter((one, at) => !isUnfolded(one, at));
  return (
    <>
      <div class="filters">
        <h1>
          History of <Line of={suite} />
          {shown.branch !== null && (
            <>
              {" on "}
              <Line of={branchName(shown)} />
            </>
          )}
        </h1>
        {suites.length > 1 && (
          <nav class="chips" aria-label="Suites">
            {suites.map((name) => (
              <a href={links.history?.({ suite: name })} aria-current={name === suite ? "page" : undefined}>
                <Line of={name} />
              </a>
            ))}
          </nav>
        )}
      </div>
      {branches.length > 1 && (
        <nav class="branches" aria-label="Branches">
          <div class="chips">{ordered.filter(isUnfolded).map(chip)}</div>
          {folded.length > 0 && (
            <details>
              <summary class="quiet">{`${folded.length} more`}</summary>
              <div class="chips">{folded.map(chip)}</div>
            </details>
          )}
        </nav>
      )}
    </>
  );
}

function Breaks({ breaks, links }: { breaks: Break[]; links: Links }) {
  const named = (run: HistoryRun) => (
    <>
      <a href={links.run(run.runId)}>run {run.number}</a> ({commitAndTime(run)})
    </>
  );
  return (
    <section class="panel">
      <h2>Failing now</h2>
      <ul class="breaks">
        {breaks.map(({ names, since, before }) => (
          <li>
            <Glyph tone="failed" />
            <div>
              <p>
                {names.length > 1 && `${plural(names.length, "scenario")}: `}
                {names.slice(0, NAMES_SHOWN).map((name, at) => (
                  <b>
                    {at > 0 && ", "}
                    <Line of={name} />
                  </b>
                ))}
                {names.length > NAMES_SHOWN && ` and ${names.length - NAMES_SHOWN} more`}
              </p>
              <p>Failing since {named(since)}.</p>
              <p class="quiet">
                {before ? <>Last passed in {named(before)}.</> : "No run on this page has it passing."}
              </p>
            </div>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** A run that is left out of the figures is never green. */
function toneOf({ mark, verdict }: HistoryRun): Tone {
  if (!mark) return verdict;
  if (mark === "running") return "running";
  return verdict === "failed" && mark !== "interrupted" ? "failed" : "skipped";
}

function Runs({ runs, links }: { runs: HistoryRun[]; links: Links }) {
  return (
    <section class="panel flush" aria-label="Runs">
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
            const isOver = !run.inProgress && !run.interrupted;
            return (
              <tr>
                <td>
                  <Badge tone={toneOf(run)}>{run.mark ? MARKS[run.mark] : run.verdict}</Badge>
                </td>
                <td>
                  <a class="name" href={links.run(run.runId)}>
                    {`Run ${run.number}: ${run.headline}`}
                  </a>
                  <Facts of={[startTime(run), revision(run), run.agent, run.version, ...(isOver ? run.tallies : [])]} />
                </td>
                <td class="number">{isOver ? duration(run.seconds) : "–"}</td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
