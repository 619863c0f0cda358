import type { RunResult, ScenarioResult, ScenarioSummary } from "../../core/types/run.ts";
import type { FirstFault } from "../findings.ts";
import { baselineScore, judgedTrials, ruling, type Standing, score, standingOf } from "../standing.ts";
import { clipBytes, oneLine } from "../text.ts";
import type { Links } from "./links.ts";
import { Badge, type Tone } from "./parts.tsx";

type Kind = Standing | "waiting";

/** In the order of the list: what needs attention comes first. */
export const KINDS: Record<Kind, { label: string; tone: Tone }> = {
  regressed: { label: "Regressed", tone: "failed" },
  blocking: { label: "Failed", tone: "failed" },
  errored: { label: "Errored", tone: "errored" },
  flaky: { label: "Flaky", tone: "flaky" },
  known_failure: { label: "Known failure", tone: "flaky" },
  tolerated: { label: "Not blocking", tone: "flaky" },
  fixed: { label: "Fixed", tone: "passed" },
  passed: { label: "Passed", tone: "passed" },
  waiting: { label: "Waiting", tone: "running" },
  skipped: { label: "Skipped", tone: "skipped" },
};

interface Member {
  scenario: ScenarioResult;
  /** Its place in the result, by which links know it. */
  index: number;
}

export interface Group {
  kind: string;
  label: string;
  tone: Tone;
  members: Member[];
}

const REASON_BYTES = 300;

/** A scenario short of trials reads as errored, which it is only once the run is over. */
function kindOf(scenario: ScenarioSummary, going: boolean): Kind {
  return going && scenario.status === "errored" && scenario.errored_trials === 0 ? "waiting" : standingOf(scenario);
}

export function grouped(scenarios: ScenarioResult[], going: boolean): Group[] {
  const all = scenarios.map((scenario, index) => ({ scenario, index }));
  const byKind = Map.groupBy(all, ({ scenario }): string => kindOf(scenario, going));
  return Object.entries(KINDS).flatMap(([kind, look]) => {
    const members = byKind.get(kind);
    return members ? [{ kind, ...look, members }] : [];
  });
}

/** By each scenario's place in the result. */
export type Faults = (FirstFault | undefined)[];

interface ListProps {
  result: RunResult;
  groups: Group[];
  faults: Faults;
  links: Links;
  going: boolean;
}

export function ScenarioList({ result, groups, faults, links, going }: ListProps) {
  const compared = result.scenarios.some((scenario) => baselineScore(scenario) !== undefined);
  const tags = [...new Set(result.scenarios.flatMap((scenario) => scenario.tags.map(oneLine)))].sort();
  return (
    <section aria-label="Scenarios">
      {/* Without script, a reload would keep undoing the choice. */}
      <div class={going ? "filters scripted" : "filters"}>
        <fieldset id="kinds" class="chips" aria-label="Status">
          <Chip kind="all" label="All" count={result.scenarios.length} />
          {groups.map(({ kind, label, members }) => (
            <Chip kind={kind} label={label} count={members.length} />
          ))}
        </fieldset>
        <select id="tag" class="scripted" aria-label="Tag" hidden={tags.length === 0}>
          <option value="">All tags</option>
          {tags.map((tag) => (
            <option value={tag}>{tag}</option>
          ))}
        </select>
        <input
          id="search"
          class="scripted"
          type="search"
          aria-label="Search scenarios"
          placeholder="Search (press /)"
        />
      </div>
      <div class="panel flush">
        <table id="scenarios" class="list">
          <thead>
            <tr>
              <th class="status">Status</th>
              <th>Scenario</th>
              {compared && <th class="number">Baseline</th>}
              <th class="number">{compared ? "This run" : "Passed"}</th>
            </tr>
          </thead>
          {groups.map((group) => (
            <tbody data-kind={group.kind}>
              {group.members.map(({ scenario, index }) => (
                <tr data-tags={JSON.stringify(scenario.tags.map(oneLine))}>
                  <td>
                    <Badge tone={group.tone}>{group.label}</Badge>
                  </td>
                  <ScenarioCell
                    scenario={scenario}
                    reason={group.kind === "waiting" ? undefined : reasonOf(scenario, faults[index])}
                    link={links.trial(result.run_id, index, faults[index]?.trial ?? 0)}
                  />
                  {compared && <td class="number quiet">{baselineScore(scenario) ?? "–"}</td>}
                  <td class="number">{judgedTrials(scenario) > 0 ? score(scenario) : "–"}</td>
                </tr>
              ))}
            </tbody>
          ))}
        </table>
        <p id="shown" class="quiet" role="status" />
      </div>
    </section>
  );
}

function Chip({ kind, label, count }: { kind: string; label: string; count: number }) {
  return (
    <label>
      <input type="radio" name="kind" id={`kind-${kind}`} value={kind} checked={kind === "all"} />
      {label} <b>{count}</b>
    </label>
  );
}

function ScenarioCell({ scenario, reason, link }: { scenario: ScenarioResult; reason?: string; link: string }) {
  const played = judgedTrials(scenario) + scenario.errored_trials > 0;
  const name = oneLine(scenario.name);
  return (
    <td>
      {played ? (
        <a class="name" href={link}>
          {name}
        </a>
      ) : (
        <span class="name">{name}</span>
      )}{" "}
      {scenario.tags.map((tag) => (
        <span class="tag">{`${oneLine(tag)} `}</span>
      ))}
      {scenario.answers?.some(({ changed }) => changed) && <span class="tag changed">answers changed </span>}
      {reason && <p>{`${clipBytes(oneLine(reason), REASON_BYTES)} `}</p>}
      <p class="quiet">
        {oneLine([`${scenario.file}:${scenario.line}`, scenario.description].filter(Boolean).join(" · "))}
      </p>
    </td>
  );
}

function reasonOf(scenario: ScenarioResult, fault: FirstFault | undefined): string | undefined {
  if (scenario.status === "skipped") return scenario.skip_reason;
  if (standingOf(scenario) === "passed") return undefined;
  return fault?.headline ?? ruling(scenario);
}
