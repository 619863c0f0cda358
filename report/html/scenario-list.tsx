import { clipBytes, oneLine, plural } from "../text.ts";
import { CATEGORY_ORDER, type Category } from "../view/category.ts";
import type { ScenarioView } from "../view/scenario.ts";
import type { ReportView } from "../view.ts";
import { Badge, type Links, type Tone } from "./parts.tsx";

export const CATEGORIES: Record<Category, { label: string; tone: Tone }> = {
  regressed: { label: "Regressed", tone: "failed" },
  failed: { label: "Failed", tone: "failed" },
  errored: { label: "Errored", tone: "errored" },
  flaky: { label: "Flaky", tone: "flaky" },
  known_failure: { label: "Known failure", tone: "flaky" },
  non_blocking: { label: "Not blocking", tone: "flaky" },
  fixed: { label: "Fixed", tone: "passed" },
  passed: { label: "Passed", tone: "passed" },
  deciding: { label: "Still deciding", tone: "running" },
  undecided: { label: "Not decided", tone: "skipped" },
  waiting: { label: "Not played yet", tone: "skipped" },
  not_played: { label: "Not played", tone: "skipped" },
  skipped: { label: "Skipped", tone: "skipped" },
};

const REASON_BYTES = 300;

/** The categories that occur in a run, each with its scenarios, in the order of the list. */
export function categoryGroups({ byCategory }: ReportView) {
  return CATEGORY_ORDER.flatMap((category) => {
    const scenarios = byCategory[category];
    return scenarios ? [{ category, ...CATEGORIES[category], scenarios }] : [];
  });
}

/** A run's scenarios by category, under the controls that filter them. */
export function ScenarioList({ view, links }: { view: ReportView; links: Links }) {
  const groups = categoryGroups(view);
  const compared = view.scenarios.some(({ baselineScore }) => baselineScore !== undefined);
  const tags = [...new Set(view.scenarios.flatMap((scenario) => scenario.tags.map(oneLine)))].sort();
  return (
    <section aria-label="Scenarios">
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
            <tbody data-kind={group.category}>
              {foldedDatasets(group.scenarios).map(([name, rows]) => (
                <tr class="scripted" data-dataset>
                  <td>
                    <Badge tone={group.tone}>{group.label}</Badge>
                  </td>
                  <td colspan={compared ? 3 : 2}>
                    <span class="name">{oneLine(name ?? "")}</span>
                    <p class="quiet">{`${plural(rows.length, "row")}. To list them, choose ${group.label} above or search.`}</p>
                  </td>
                </tr>
              ))}
              {group.scenarios.map((scenario) => (
                <tr
                  data-tags={JSON.stringify(scenario.tags.map(oneLine))}
                  data-folded={isFolded(scenario) || undefined}
                >
                  <td>
                    <Badge tone={group.tone}>{group.label}</Badge>
                  </td>
                  <ScenarioCell
                    scenario={scenario}
                    link={links.trial(view.runId, scenario.index, scenario.firstFault?.trial ?? 0)}
                  />
                  {compared && <td class="number quiet">{scenario.baselineScore ?? "–"}</td>}
                  <td class="number">{scenario.score ?? "–"}</td>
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

/** The page's script shows these rows as one line for each dataset, until the reader filters the list. */
function isFolded({ row, category }: ScenarioView): boolean {
  return row !== undefined && ["passed", "waiting", "not_played", "skipped"].includes(category);
}

function foldedDatasets(scenarios: ScenarioView[]) {
  return [...Map.groupBy(scenarios.filter(isFolded), ({ row }) => row?.dataset)];
}

function Chip({ kind, label, count }: { kind: string; label: string; count: number }) {
  return (
    <label>
      <input type="radio" name="kind" id={`kind-${kind}`} value={kind} checked={kind === "all"} />
      {label} <b>{count}</b>
    </label>
  );
}

function ScenarioCell({ scenario, link }: { scenario: ScenarioView; link: string }) {
  const reason = reasonOf(scenario);
  const name = oneLine(scenario.name);
  return (
    <td>
      {scenario.wasPlayed ? (
        <a class="name" href={link}>
          {name}
        </a>
      ) : (
        <span class="name">{name}</span>
      )}{" "}
      {scenario.tags.map((tag) => (
        <span class="tag">{`${oneLine(tag)} `}</span>
      ))}
      {Boolean(scenario.answers?.changedCount) && <span class="tag changed">answers changed </span>}
      {reason && <p>{`${clipBytes(oneLine(reason), REASON_BYTES)} `}</p>}
      <p class="quiet">
        {oneLine([`${scenario.place.file}:${scenario.place.line}`, scenario.description].filter(Boolean).join(" · "))}
      </p>
    </td>
  );
}

function reasonOf({ category, skipReason, firstFault, explanation }: ScenarioView): string | undefined {
  if (category === "skipped") return skipReason;
  if (["passed", "waiting", "not_played"].includes(category)) return undefined;
  return firstFault?.headline ?? explanation;
}
