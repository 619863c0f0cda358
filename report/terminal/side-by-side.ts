import type { Score, SideBySide, Total } from "../../core/run/comparison.ts";
import { plural } from "../text.ts";
import { groupBy } from "../view/group-by.ts";
import { columns, lines } from "./columns.ts";

const HEADINGS = ["Scenario", "Side", "Passed", "Rate (95% interval)", "Tokens", "Cost", "Latency", "Difference"];
/** The most rows of one dataset that are listed by themselves. */
const MAX_ROWS = 10;
const percent = (share: number) => `${Math.round(share * 100)}%`;

/** What `compare` prints: a row for each side of each scenario or dataset, and then whether the sides differ. */
export function renderSideBySide({ sides, scenarios, level, totals }: SideBySide): string {
  const rows = groupBy(scenarios, (scenario) => scenario.dataset ?? scenario)
    .flatMap(entriesOf)
    .flatMap(({ name, cells }) =>
      cells.map((some, side) => [side === 0 ? name : "", sides[side]?.name ?? "", ...some]),
    );
  const conclusions = sides.slice(1).map(({ name }, index) => {
    const count = (way: string) =>
      scenarios.filter(({ scores }) => scores[index + 1]?.difference?.significant === way).length;
    const overall = totals[index + 1]?.difference?.significant;
    const findings = [
      overall && `significantly ${overall} as a whole`,
      count("better") + count("worse") > 0 &&
        `significantly better in ${plural(count("better"), "scenario")}, worse in ${count("worse")}`,
    ].filter(Boolean);
    const counts = `It passed ${trialsOf(totals[index + 1])}, against ${trialsOf(totals[0])}.`;
    return findings.length === 0
      ? `${name} against ${sides[0]?.name}: no significant difference. More trials can show a smaller one. ${counts}`
      : `${name} against ${sides[0]?.name}: ${findings.join(", and ")}. ${counts}`;
  });
  const totalRows = totals.map(({ passed, failed, pass_rate, difference }, side) => [
    ...[side === 0 ? "Total" : "", sides[side]?.name ?? "", `${passed}/${passed + failed}`],
    ...[pass_rate === null ? "-" : percent(pass_rate), "", "", "", difference?.significant ?? ""],
  ]);
  const notes = [
    ...conclusions,
    ...sides.flatMap(({ name, stopped }) => (stopped ? `${name} stopped early: ${stopped.message}` : [])),
    `For one scenario, significant means p ≤ ${level.toPrecision(2)}, or that the gate would block it. Tokens and cost are the agent's, per conversation. Latency is per turn.`,
    `Runs: ${sides.map(({ run_id }) => run_id).join(", ")}`,
  ];
  return `${columns([HEADINGS, ...rows, ...totalRows])}\n${lines(...notes)}`;
}

type Compared = SideBySide["scenarios"][number];

/** A scenario, or a dataset's rows as one and then those of them that differ significantly. */
function entriesOf(alike: [Compared, ...Compared[]]): { name: string; cells: string[][] }[] {
  const own = ({ name, scores }: Compared) => ({ name, cells: scores.map(cellsOf) });
  if (alike.length === 1) return alike.map(own);
  const [{ dataset, scores }] = alike;
  const cells = scores.map((_, side) => datasetCells(alike.flatMap((row) => row.scores[side] ?? [])));
  const differing = alike.filter((row) => row.scores.some((score) => score?.difference?.significant));
  return [{ name: `${dataset} (${plural(alike.length, "row")})`, cells }, ...differing.slice(0, MAX_ROWS).map(own)];
}

/** The rate and the measures are means of the rows, so that extra trials of one do not skew them. */
function datasetCells(rows: Score[]): string[] {
  if (rows.length === 0) return cellsOf(null);
  const sum = (key: "passed" | "failed" | "errored") => rows.reduce((total, row) => total + row[key], 0);
  const mean = (key: "pass_rate" | "tokens" | "cost_usd" | "latency_ms") => {
    const known = rows.flatMap((row) => row[key] ?? []);
    return known.length > 0 ? known.reduce((total, value) => total + value) / known.length : null;
  };
  const ways = groupBy(
    rows.flatMap(({ difference }) => difference?.significant ?? []),
    String,
  );
  const cells = cellsOf({
    ...{ passed: sum("passed"), failed: sum("failed"), errored: sum("errored") },
    ...{ pass_rate: mean("pass_rate"), pass_rate_interval: null, difference: null },
    ...{ tokens: mean("tokens"), cost_usd: mean("cost_usd"), latency_ms: mean("latency_ms") },
  });
  return cells.with(-1, ways.map((way) => `${plural(way.length, "row")} ${way[0]}`).join(", "));
}

function trialsOf({ passed = 0, failed = 0 }: Partial<Total> = {}): string {
  return `${passed} of ${passed + failed} trials`;
}

function cellsOf(score: Score | null): string[] {
  if (!score) return ["not played"];
  const { passed, failed, errored, pass_rate, pass_rate_interval, tokens, cost_usd, latency_ms, difference } = score;
  const interval = pass_rate_interval ? ` (${pass_rate_interval.map(percent).join(" to ")})` : "";
  return [
    `${passed}/${passed + failed}${errored > 0 ? `, ${errored} errored` : ""}`,
    pass_rate === null ? "-" : percent(pass_rate) + interval,
    tokens === null ? "-" : String(Math.round(tokens)),
    cost_usd === null ? "-" : `${Number(cost_usd.toPrecision(3))} USD`,
    latency_ms === null ? "-" : `${Math.round(latency_ms)} ms`,
    difference?.significant ? `${difference.significant} (p = ${difference.p_value.toPrecision(2)})` : "",
  ];
}
