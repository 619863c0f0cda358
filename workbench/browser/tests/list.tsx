import { useRef, useState } from "preact/hooks";
import { addressWith, useKeys, type useQuery } from "../hooks.ts";
import { Badge } from "../parts.tsx";
import type { QueryKey } from "./page.tsx";
import { ageOf, type ShownScenario } from "./status.ts";

type QueryState = ReturnType<typeof useQuery<QueryKey>>;

export interface PaneProps {
  query: QueryState[0];
  setQuery: QueryState[1];
  canRun: boolean;
  onRun(names: string[]): void;
}

interface ListProps extends PaneProps {
  scenarios: ShownScenario[];
  ticked: Set<string>;
  setTicked(names: Set<string>): void;
}

/** A dataset can have thousands of rows, and the list is drawn again several times a second during a run. */
const ROWS_AT_A_TIME = 200;

const plain = (text: string) => text.toLowerCase().replaceAll("_", " ").trim();

/** Those that hold every word of the search. One that has it as its whole name comes first. */
function search(scenarios: ShownScenario[], text = ""): ShownScenario[] {
  const words = plain(text).split(" ");
  const isExact = ({ name }: ShownScenario) => Number(plain(name) === plain(text));
  return scenarios
    .filter(({ name, file, description, tags }) => {
      const searched = plain([name, file, description, ...tags].join(" "));
      return words.every((word) => searched.includes(word));
    })
    .sort((a, b) => isExact(b) - isExact(a));
}

export function ScenarioList(props: ListProps) {
  const { scenarios, query, setQuery, ticked, setTicked } = props;
  const [most, setMost] = useState(ROWS_AT_A_TIME);
  const section = useRef<HTMLElement>(null);
  const byStatus = Map.groupBy(scenarios, ({ look }) => look.label);
  // A status that no scenario has any more, as when the last failure is fixed, filters nothing.
  const status = byStatus.has(query.status ?? "") ? query.status : undefined;
  const matches = search(byStatus.get(status ?? "") ?? scenarios, query.search);
  const playable = matches.filter(({ skipped }) => !skipped).map(({ name }) => name);

  const tick = (names: string[], isTicked: boolean) => {
    const changed = new Set(ticked);
    for (const name of names) changed[isTicked ? "add" : "delete"](name);
    setTicked(changed);
  };
  const step = (by: number) => {
    const links = [...(section.current?.querySelectorAll<HTMLElement>("a.name") ?? [])];
    const next = links[links.findIndex((link) => link.ariaCurrent === "true") + by];
    next?.click();
    next?.focus();
  };
  useKeys({
    "/": () => section.current?.querySelector<HTMLElement>("[type=search]")?.focus(),
    j: () => step(1),
    k: () => step(-1),
  });

  return (
    <section ref={section} class="panel flush scenarios" aria-label="Scenarios">
      <div class="list-filters">
        <input
          type="search"
          aria-label="Search scenarios"
          placeholder="Search names, files and tags"
          value={query.search ?? ""}
          onInput={({ currentTarget }) => setQuery({ search: currentTarget.value })}
        />
        <fieldset class="chips" aria-label="Status">
          {[["", scenarios] as const, ...byStatus].map(([label, { length }]) => (
            <label key={label}>
              <input
                type="radio"
                name="status"
                checked={label === (status ?? "")}
                onChange={() => setQuery({ status: label })}
              />
              {label || "All"} <b>{length}</b>
            </label>
          ))}
        </fieldset>
        <label class="tick quiet">
          <input
            type="checkbox"
            checked={playable.length > 0 && playable.every((name) => ticked.has(name))}
            onChange={({ currentTarget }) => tick(playable, currentTarget.checked)}
          />
          Select {playable.length === 1 ? "it" : `these ${playable.length}`}
        </label>
      </div>
      <div class="rows">
        {[...Map.groupBy(matches.slice(0, most), ({ file }) => file)].map(([file, inFile]) => (
          <div key={file}>
            <h2 class="quiet">{file}</h2>
            <ul>
              {inFile.map((scenario) => (
                <Row key={scenario.name} {...props} scenario={scenario} tick={tick} />
              ))}
            </ul>
          </div>
        ))}
        {matches.length === 0 && (
          <p class="empty quiet">
            {scenarios.length > 0 ? "No scenario matches." : "No scenario to show. A chat can be saved as one."}
          </p>
        )}
        {matches.length > most && (
          <p class="empty">
            <button type="button" onClick={() => setMost(most + ROWS_AT_A_TIME)}>
              Show more ({matches.length - most} left)
            </button>
          </p>
        )}
      </div>
    </section>
  );
}

interface RowProps extends ListProps {
  scenario: ShownScenario;
  tick(names: string[], isTicked: boolean): void;
}

function Row({ scenario, query, setQuery, ticked, tick, canRun, onRun }: RowProps) {
  const { name, file, look, remark, latest } = scenario;
  const opened = { scenario: name, file, line: `${scenario.line}` };
  function open(event: MouseEvent) {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    // Back leads to the list, however many scenarios were looked at.
    setQuery(opened, query.file ? "replaceState" : "pushState");
  }
  return (
    <li>
      <input
        type="checkbox"
        aria-label={`Select ${name}`}
        checked={ticked.has(name)}
        onChange={({ currentTarget }) => tick([name], currentTarget.checked)}
      />
      <div>
        <a
          class="name"
          dir="auto"
          href={addressWith({ ...query, ...opened })}
          aria-current={name === query.scenario}
          onClick={open}
        >
          {name.split(/(?<=_)/).flatMap((part) => [part, <wbr key={part} />])}
        </a>
        <p class="quiet" dir="auto">
          {remark ?? (look === latest && ageOf(latest.playedAt))}
        </p>
      </div>
      <Badge look={look} />
      <button
        type="button"
        class="icon"
        aria-label={`Run ${name}`}
        title="Run"
        aria-disabled={!canRun}
        onClick={() => onRun([name])}
      >
        <svg viewBox="0 0 10 10" aria-hidden="true">
          <path d="M2 1l7 4-7 4z" />
        </svg>
      </button>
    </li>
  );
}
