import type { Score, SideBySide, Total } from "../../core/run/comparison.ts";
import { plural } from "../text.ts";
import { columns, lines } from "./columns.ts";

const HEADINGS = ["Scenario", "Side", "Passed", "Rate (95% interval)", "Tokens", "Cost", "Latency", "Difference"];
const percent = (share: number) => `${Math.round(share * 100)}%`;

/** What `compare` prints: a row for each scenario and side, and then whether the sides differ. */
export function renderSideBySide({ sides, scenarios, level, totals }: SideBySide): string {
  const rows = scenarios.flatMap(({ name, scores }) =>
    scores.map((score, side) => [side === 0 ? name : "", sides[side]?.name ?? "", ...cellsOf(score)]),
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

function trialsOf({ passed = 0, failed = 0 }: Partial<Total> = {}): string {
  return `${passed} of ${passed + failed} trials`;
}

function cellsOf(score: Score | null): string[] {
  if (!score) return ["not played"];
  const { passed, failed, errored, pass_rate, pass_rate_interval, tokens, cost_usd, latency_ms, difference } = score;
  return [
    `${passed}/${passed + failed}${errored > 0 ? `, ${errored} errored` : ""}`,
    pass_rate === null ? "-" : `${percent(pass_rate)} (${pass_rate_interval?.map(percent).join(" to ")})`,
    tokens === null ? "-" : String(Math.round(tokens)),
    cost_usd === null ? "-" : `${Number(cost_usd.toPrecision(3))} USD`,
    latency_ms === null ? "-" : `${Math.round(latency_ms)} ms`,
    difference?.significant ? `${difference.significant} (p = ${difference.p_value.toPrecision(2)})` : "",
  ];
}
