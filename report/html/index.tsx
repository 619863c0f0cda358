// Each page as a whole document. This module is loaded on demand, so it also builds the views that only pages need.
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { belowRun, type EmbeddedAudio, recordingPath } from "../../core/types/links.ts";
import type { RunResult, RunSummary, ScenarioResult, ScenarioSummary } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { printable } from "../text.ts";
import { adjacentFailures } from "../view/failure-order.ts";
import type { FirstFault } from "../view/findings.ts";
import { type HistoryEntry, historyView } from "../view/history.ts";
import { type TrialPosition, trialView } from "../view/trial.ts";
import { reportView, viewWithoutTrials } from "../view.ts";
import { renderDocument } from "./document.tsx";
import { HistoryPage, type HistoryPageOptions } from "./history.tsx";
import { type Links, type NavigationLink, OFFLINE_LINKS } from "./parts.tsx";
import { RunPage, type RunPageOptions } from "./run.tsx";
import { embeddedSource } from "./trial/conversation.tsx";
import { TrialPage } from "./trial/index.tsx";

export { CONTENT_SECURITY_POLICY, renderDocument, STYLE_SOURCE } from "./document.tsx";
export type { Links, NavigationLink };

type TopBar = Pick<Links, "history" | "navigation">;

function navigationOf(
  { navigation = [], history }: TopBar,
  query?: { suite?: string; branch?: string },
): NavigationLink[] {
  return history ? [...navigation, { label: "History", href: history(query) }] : navigation;
}

/** One file with the run's page and every trial's. The style sheet shows the one that the URL's fragment names. */
export function renderOfflineReport(result: RunResult, audio: EmbeddedAudio = { wavs: new Map() }): string {
  const view = reportView(result);
  const failuresAround = adjacentFailures(result, result.scenarios, (index) => result.scenarios[index]?.trials ?? []);
  const trials = result.scenarios.flatMap((scenario, index) => {
    const statuses = scenario.trials.map(({ status }) => status);
    const failures = failuresAround(index);
    return scenario.trials.map((trial, at) => (
      <TrialPage
        view={trialView(result, scenario, trial, { scenario: index, trial: at, statuses, failures })}
        links={OFFLINE_LINKS}
        audio={embeddedSource(audio, trial.conversation_id)}
      />
    ));
  });
  return renderDocument(
    { title: `${view.headline} · ${view.suite}`, offline: true },
    <>
      <RunPage view={view} links={OFFLINE_LINKS} />
      {trials}
    </>,
  );
}

/** A run's served page, which needs none of its trials. It refreshes itself while the run is in progress. */
export function renderRunPage(
  run: RunSummary,
  scenarios: ScenarioSummary[],
  { faults, ...options }: RunPageOptions & { faults?: (FirstFault | undefined)[] },
): string {
  const view = viewWithoutTrials(run, scenarios, faults);
  return renderDocument(
    {
      title: `${view.inProgress ? "Running" : view.headline} · ${view.suite}`,
      live: view.inProgress,
      navigation: navigationOf(options.links, { suite: run.suite }),
    },
    <RunPage view={view} {...options} />,
  );
}

/** A trial's served page. */
export function renderTrialPage(
  run: RunSummary,
  scenario: Omit<ScenarioResult, "trials">,
  trial: TrialResult,
  { links, ...position }: TrialPosition & { links: Links },
): string {
  const url = belowRun(links.run(run.run_id), recordingPath(trial.conversation_id));
  return renderDocument(
    { title: `${scenario.name} · trial ${position.trial + 1}`, navigation: navigationOf(links, { suite: run.suite }) },
    <TrialPage view={trialView(run, scenario, trial, position)} links={links} audio={{ url }} />,
  );
}

/** A suite's history page. `history` has the newest run first. */
export function renderHistoryPage(history: HistoryEntry[], options: HistoryPageOptions): string {
  const page = <HistoryPage view={historyView(history)} {...options} />;
  const navigation = navigationOf(options.links, { suite: options.suite });
  const current = options.links.history?.({ suite: options.suite });
  return renderDocument({ title: `History · ${options.suite}`, navigation, current }, page);
}

/** The history page of a config that has never run. */
export function renderEmptyHistoryPage(config: string, links: TopBar): string {
  const message = `There is no run of ${config} yet. Each run that you play appears here. \`tableread run\` plays one.`;
  return renderDocument(
    { title: "History", navigation: navigationOf(links), current: links.history?.() },
    <Problem title="No runs yet" message={message} />,
  );
}

/** The page that says why another cannot be shown. */
export function renderProblemPage(title: string, message: string, links: TopBar = {}): string {
  return renderDocument({ title, navigation: navigationOf(links) }, <Problem title={title} message={message} />);
}

/** The offline file of a run that has no result, which says why. */
export function renderOfflineDiagnostics(diagnostics: Diagnostic[]): string {
  const title = "The run has no result";
  const lines = diagnostics.map(({ file, line, message, hint }) =>
    [file && `${file}${line ? `:${line}` : ""}:`, message, hint && `(${hint})`].filter(Boolean).join(" "),
  );
  return renderDocument({ title, offline: true }, <Problem title={title} message={lines.join("\n")} />);
}

function Problem({ title, message }: { title: string; message: string }) {
  return (
    <section class="panel problem">
      <h1>{printable(title)}</h1>
      <p class="text">
        {printable(message)
          .split(/`([^`\n]+)`/)
          .map((part, at) => (at % 2 === 1 ? <code>{part}</code> : part))}
      </p>
    </section>
  );
}
