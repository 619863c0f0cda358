import { plural } from "../text.ts";
import { CATEGORY_ORDER, type Category } from "../view/category.ts";
import { shortReason } from "../view/cause-groups.ts";
import type { ScenarioView } from "../view/scenario.ts";
import type { ReportView } from "../view.ts";
import { readable } from "./direction.ts";
import { Badge, Facts, type Links, scenarioAnchor, type Tone } from "./parts.tsx";
import { Line } from "./text.tsx";

export const CATEGORIES: Record<Category, { label: string; tone: Tone }> = {
  regressed: { label: "Regressed", tone: "failed" },
  failed: { label: "Failed", tone: "failed" },
  errored: { label: "Errored", tone: "errored" },
  flaky: { label: "Flaky", tone: "flaky" },
  known_failure: { label: "Known failure", tone: "flaky" },
  non_blocking: { label: "Not blocking", tone: "flaky" },
  fixed: { label: "Fixed", tone: "passed" },
  passed: { label: "Passed", tone: "passed" },
  unchanged: { label: "Unchanged", tone: "passed" },
  deciding: { label: "Still deciding", tone: "running" },
  undecided: { label: "Not decided", tone: "skipped" },
  waiting: { label: "Not played yet", tone: "skipped" },
  not_played: { label: "Not played", tone: "skipped" },
  skipped: { label: "Skipped", tone: "skipped" },
};

/** The categories that occur in a run, each with its scenarios, in the order of the list. */
export function categoryGroups({ byCategory, checks }: ReportView) {
  return CATEGORY_ORDER.flatMap((category) => {
    const scenarios = byCategory[category];
    const { label, tone } = CATEGORIES[category];
    return scenarios
      ? [{ category, label: checks && category === "errored" ? "Not checked" : label, tone, scenarios }]
      : [];
  });
}

/** A run's scenarios by category, under the controls that filter them. */
export function ScenarioList({ view, links }: { view: ReportView; links: Links }) {
  const groups = categoryGroups(view);
  const compared = view.scenarios.some(({ baselineScore }) => baselineScore !== undefined);
  const tags = [...new Set(view.scenarios.flatMap((scenario) => scenario.tags.map(readable)))].sort();
  const rows = groups.flatMap(({ scenarios, ...group }) =>
    [...foldedDatasets(scenarios), ...scenarios.map((scenario) => ({ scenario, dataset: undefined }))].map((row) => ({
      ...group,
      ...row,
    })),
  );
  return (
    <section id="list" aria-label="Scenarios">
      {/* Without script, a running page reloads itself, which would keep undoing the choice. */}
      <div class={view.inProgress ? "filters scripted" : "filters"}>
        <fieldset id="kinds" class="chips" aria-label="Status">
          <Chip kind="all" label="All" count={view.scenarios.length} />
          {groups.map(({ category, label, scenarios }) => (
            <Chip kind={category} label={label} count={scenarios.length} />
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
          dir="auto"
        />
      </div>
      <div class="panel flush">
        <table id="scenarios" class="list">
          <thead>
            <tr>
              <th class="status">Status</th>
              <th>{view.checks ? "Conversation" : "Scenario"}</th>
              {compared && <th class="number">Baseline</th>}
              {!view.checks && <th class="number">{compared ? "This run" : "Passed"}</th>}
            </tr>
          </thead>
          <tbody>
            {rows.map((row, place) => (
              <Row row={row} place={place} compared={compared} view={view} links={links} />
            ))}
          </tbody>
        </table>
        <p id="shown" class="quiet" role="status" />
      </div>
    </section>
  );
}

interface RowProps {
  row: { category: Category; label: string; tone: Tone } & (
    | { scenario: ScenarioView; dataset: undefined }
    | ReturnType<typeof foldedDatasets>[number]
  );
  place: number;
  compared: boolean;
  view: ReportView;
  links: Links;
}

/** As a component, a row's elements are made only when it is written out, so a long list never holds them all. */
function Row({ row: { category, label, tone, scenario, dataset }, place, compared, view, links }: RowProps) {
  const badge = (
    <td>
      <Badge tone={tone}>{label}</Badge>
    </td>
  );
  return dataset ? (
    <tr class="scripted" data-kind={category} data-place={place}>
      {badge}
      <td colspan={compared ? 3 : 2}>
        <span class="name">
          <Line of={dataset.name} />
        </span>
        <p class="quiet">{`${plural(dataset.rows, "row")}. To list them, choose ${label} above or search.`}</p>
      </td>
    </tr>
  ) : (
    <tr
      id={scenarioAnchor(scenario.index)}
      data-kind={category}
      data-place={place}
      data-tags={JSON.stringify(scenario.tags.map(readable))}
      data-folded={isFolded(scenario) || undefined}
    >
      {badge}
      <ScenarioCell scenario={scenario} link={trialLink(view, scenario, links)} />
      {compared && <td class="number quiet">{scenario.baselineScore ?? "–"}</td>}
      {!view.checks && <td class="number">{scenario.score ?? "–"}</td>}
    </tr>
  );
}

/** The page's script shows these rows as one line for each dataset, until the reader filters the list. */
function isFolded({ row, category }: ScenarioView): boolean {
  return row !== undefined && ["passed", "unchanged", "waiting", "not_played", "skipped"].includes(category);
}

/** A line for each dataset that has folded rows among the scenarios. */
function foldedDatasets(scenarios: ScenarioView[]) {
  const byDataset = Map.groupBy(scenarios.filter(isFolded), ({ row }) => row?.dataset ?? "");
  return Array.from(byDataset, ([name, { length }]) => ({ dataset: { name, rows: length }, scenario: undefined }));
}

/** The address of the trial that shows a scenario best. It has none until one has finished. */
export function trialLink({ runId }: ReportView, scenario: ScenarioView, links: Links): string | undefined {
  return scenario.wasPlayed ? links.trial(runId, scenario.index, scenario.firstFault?.trial ?? 0) : undefined;
}

function Chip({ kind, label, count }: { kind: string; label: string; count: number }) {
  return (
    <label id={`chip-${kind}`}>
      <input type="radio" name="kind" id={`kind-${kind}`} value={kind} checked={kind === "all"} />
      {label} <b>{count}</b>
    </label>
  );
}

/** It has the same elements before and after its scenario is played, so that a live update disturbs no selection. */
function ScenarioCell({ scenario, link }: { scenario: ScenarioView; link: string | undefined }) {
  const { name, tags, answers, hasAssertions, place, description } = scenario;
  const reason = reasonOf(scenario);
  return (
    <td>
      <p>
        <a class="name" href={link}>
          <Line of={name} />
        </a>{" "}
        {tags.map((tag) => (
          <span class="tag">
            <Line of={tag} />{" "}
          </span>
        ))}
        {!hasAssertions && Boolean(answers?.changedCount) && <span class="tag changed">answers changed </span>}
      </p>
      <p class="reason">{reason && <Line of={shortReason(reason)} />} </p>
      <Facts of={[`${place.file}:${place.line}`, description]} />
    </td>
  );
}

function reasonOf({ category, skipReason, firstFault, explanation }: ScenarioView): string | undefined {
  if (category === "skipped") return skipReason;
  if (["passed", "unchanged", "waiting", "not_played"].includes(category)) return undefined;
  return firstFault?.headline ?? explanation;
}
