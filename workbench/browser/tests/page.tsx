import { useEffect, useRef, useState } from "preact/hooks";
import type { ListedScenario, RunChoice, RunState, SuiteListing, Target } from "../../protocol.ts";
import { ask } from "../api.ts";
import { unsavedPaths } from "../editor/drafts.ts";
import { addressWith, useKeys, useLoaded, useQuery } from "../hooks.ts";
import { Choice, Keys, Problems } from "../parts.tsx";
import { Detail } from "./detail.tsx";
import { ScenarioList } from "./list.tsx";
import { EstimateDialog, RunPanel } from "./run.tsx";
import { withStatuses } from "./status.ts";

export type QueryKey = "suite" | "version" | "search" | "status" | "scenario" | "file" | "line" | "tab";

const KEYS = {
  "/": "search",
  "j k": "next, previous",
  e: "show YAML, then edit",
  r: "run the open one",
  a: "run all",
  f: "retry failed",
};
const [WHILE_PLAYING_MS, WHILE_IDLE_MS] = [400, 2000];

const isPlaying = (run?: RunState | null) => Boolean(run && run.phase !== "over");

/** Loads both together, so that a run never looks over while the list still has the statuses from before it. */
async function load(target: Target, previous?: { listing?: SuiteListing }) {
  const run = await ask("runState", {});
  const known = previous?.listing;
  // Listing takes time from the process that is playing, and so would add to the latencies that it measures.
  if (known && isPlaying(run)) return { run, listing: known };
  return { run, listing: (await ask("suite", { ...target, known: known?.stamp })) ?? known };
}

/** Whether a finished run's verdict still stands: no run has followed it, and nothing has changed or broken since. */
function isLatest({ runId, outcome }: RunState, listing?: SuiteListing): boolean {
  if (!listing || !runId) return true;
  const hasChanged =
    listing.errors.length > 0 ||
    listing.scenarios.some(({ latest }) => latest?.runId === runId && (latest.outdated || latest.agentChange));
  return listing.newestRunId === runId && !(hasChanged && outcome?.tone === "passed");
}

/** Keeps a scenario open when a save gives it another name. It is then the one in the same place in its file. */
function useFollowedRename(
  scenarios: ListedScenario[],
  open: ListedScenario | undefined,
  onRename: (name: string) => void,
) {
  const last = useRef<ListedScenario>(undefined);
  useEffect(() => {
    const before = last.current;
    last.current = open;
    if (open || !before || scenarios.some(({ name }) => name === before.name)) return;
    const renamed = scenarios.find(({ file, line }) => file === before.file && line === before.line);
    if (renamed) onRename(renamed.name);
  });
}

export function TestsPage() {
  const [query, setQuery] = useQuery<QueryKey>();
  const target = { suite: query.suite, version: query.version };
  const { value, latest, problems, reload } = useLoaded<Awaited<ReturnType<typeof load>>>(
    JSON.stringify(target),
    (previous) => load(target, previous),
    (loaded) => (isPlaying(loaded?.run) ? WHILE_PLAYING_MS : WHILE_IDLE_MS),
  );
  const [ticked, setTicked] = useState(new Set<string>());
  const [proposed, setProposed] = useState<RunChoice>();

  const { run, listing } = value ?? {};
  const isThisTarget = run?.suite === listing?.suite && run?.version === query.version;
  const scenarios = withStatuses(listing?.scenarios ?? [], run && isPlaying(run) && isThisTarget ? run : undefined);
  const namesOf = (some: typeof scenarios) => some.map(({ name }) => name);
  const failed = namesOf(scenarios.filter(({ latest, skipped }) => latest?.failed && !skipped));
  const selected = namesOf(scenarios.filter(({ name }) => ticked.has(name)));
  const open = scenarios.find(({ name }) => name === query.scenario);
  const file = open?.file ?? query.file;
  // The address names the file too, so that its editor stays open if the scenario goes.
  useEffect(() => {
    if (file !== query.file) setQuery({ file });
  });
  useFollowedRename(scenarios, open, (scenario) => setQuery({ scenario }));

  const canRun = listing !== undefined && !isPlaying(run);
  const propose = (names?: string[]) => {
    if (canRun && names?.length !== 0) setProposed({ suite: listing.suite, version: query.version, names });
  };
  useKeys({
    a: () => propose(),
    f: () => propose(failed),
    r: () => propose(open ? [open.name] : []),
    e() {
      setQuery({ tab: "yaml" });
      document.querySelector<HTMLElement>(".editor [role=textbox]")?.focus();
    },
  });

  return (
    <>
      <div class="toolbar">
        <h1>Tests</h1>
        <Choice
          label="Suite"
          value={query.suite ?? listing?.suite}
          options={latest?.listing?.suites ?? []}
          onChange={(suite) => {
            setTicked(new Set());
            setQuery({ suite, version: "", status: "", scenario: "", file: "" }, "pushState");
          }}
        />
        <Choice
          label="Version"
          none="default"
          value={query.version}
          options={latest?.listing?.versions ?? []}
          onChange={(version) => setQuery({ version }, "pushState")}
        />
        <div class="buttons">
          <button type="button" class="primary" aria-disabled={!canRun} onClick={() => propose()}>
            Run all
          </button>
          <button type="button" aria-disabled={!canRun || selected.length === 0} onClick={() => propose(selected)}>
            Run selected ({selected.length})
          </button>
          <button type="button" aria-disabled={!canRun || failed.length === 0} onClick={() => propose(failed)}>
            Retry failed ({failed.length})
          </button>
        </div>
      </div>
      <Problems of={problems} />
      <Problems
        of={listing?.errors ?? []}
        linkTo={({ editable, file, line = 1 }) =>
          editable ? addressWith({ ...target, file, line: `${line}` }) : undefined
        }
      />
      {!listing && problems.length > 0 && location.search && <a href="/tests">Go to the first suite</a>}
      {unsavedPaths().map(
        (path) =>
          (path !== file || (open && query.tab !== "yaml")) && (
            <p key={path} class="note">
              Your edits to <code>{path}</code> are not saved.{" "}
              <button type="button" onClick={() => setQuery({ file: path, scenario: "", line: "" })}>
                Open them
              </button>
            </p>
          ),
      )}
      {run && (isPlaying(run) || (isThisTarget && problems.length === 0 && isLatest(run, listing))) && (
        <RunPanel run={run} onChange={reload} />
      )}
      {listing && (
        <div class={file ? "panes has-detail" : "panes"}>
          <ScenarioList {...{ scenarios, query, setQuery, ticked, setTicked, canRun }} onRun={propose} />
          <Detail {...{ file, query, setQuery, canRun }} scenario={open} onRun={propose} onSaved={reload} />
        </div>
      )}
      {proposed && <EstimateDialog choice={proposed} onClose={() => setProposed(undefined)} onStarted={reload} />}
      <Keys of={KEYS} />
    </>
  );
}
