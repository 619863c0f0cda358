// Each page as a whole document. This module is loaded on demand, so it also builds the views that only pages need.
import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { belowRun, type EmbeddedAudio, recordingPath } from "../../core/types/links.ts";
import { isOver, type RunResult, type RunSummary, type ScenarioResult } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { adjacentFailures } from "../view/failure-order.ts";
import { type HistoryEntry, historyView } from "../view/history.ts";
import { type TrialPosition, trialView } from "../view/trial.ts";
import { reportView } from "../view.ts";
import { documentAround, renderDocument } from "./document.tsx";
import { HistoryPage, type HistoryPageOptions, historyQuery } from "./history/index.tsx";
import { Notice } from "./notice.tsx";
import { type Links, navigationOf, OFFLINE_LINKS } from "./parts.tsx";
import { RunPage, type RunPageOptions } from "./run.tsx";
import { TrialPage } from "./trial/index.tsx";
import { embeddedSource } from "./trial/recording.tsx";

export { CONTENT_SECURITY_POLICY } from "./document.tsx";
export type { Links };

/**
 * One file with the run's page and every trial's. The style sheet shows the one that the URL's fragment names.
 * It comes in pieces, each made when it is asked for, since a large run's elements would take a gigabyte together.
 */
export function* offlineReportPieces(whole: RunResult, audio: EmbeddedAudio = { wavs: new Map() }): Generator<string> {
  // Like a served page, it lists only the logs whose text is kept. A browser could not show a row for each of the rest.
  const result = { ...whole, scenarios: whole.scenarios.filter(({ log }) => !log?.omitted) };
  const view = reportView(result);
  const [start, end] = documentAround({ title: `${view.headline} · ${view.suite}`, offline: true });
  yield `${start}${<RunPage view={view} links={OFFLINE_LINKS} />}`;
  const failuresAround = adjacentFailures(result, result.scenarios, (index) => result.scenarios[index]?.trials ?? []);
  for (const [index, scenario] of result.scenarios.entries()) {
    const statuses = scenario.trials.map(({ status }) => status);
    const failures = failuresAround(index);
    for (const [at, trial] of scenario.trials.entries()) {
      const shown = trialView(result, scenario, trial, { scenario: index, trial: at, statuses, failures });
      yield `${<TrialPage view={shown} links={OFFLINE_LINKS} audio={embeddedSource(audio, trial.conversation_id)} />}`;
    }
  }
  yield end;
}

/** The offline file as one text. */
export function renderOfflineReport(result: RunResult, audio?: EmbeddedAudio): string {
  return [...offlineReportPieces(result, audio)].join("");
}

/** A run's served page, which needs no conversation. It refreshes itself until the run is over. */
export function renderRunPage(result: RunResult, options: RunPageOptions): string {
  const view = reportView(result);
  return renderDocument(
    {
      title: `${view.inProgress ? "Running" : view.headline} · ${view.suite}`,
      // An interrupted run may be resumed.
      live: !isOver(view.status),
      navigation: navigationOf(options.links, historyQuery(result.suite, result)),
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
    {
      title: `${scenario.name} · trial ${position.trial + 1}`,
      navigation: navigationOf(links, historyQuery(run.suite, run)),
    },
    <TrialPage view={trialView(run, scenario, trial, position)} links={links} audio={{ url }} />,
  );
}

/** A suite's history page. `history` has the newest run first. */
export function renderHistoryPage(history: HistoryEntry[], options: HistoryPageOptions): string {
  const page = <HistoryPage view={historyView(history)} {...options} />;
  const navigation = navigationOf(options.links, historyQuery(options.suite, options.shown));
  const current = options.links.history && navigation.at(-1)?.href;
  return renderDocument({ title: `History · ${options.suite}`, navigation, current }, page);
}

/** The offline file of a run that has no result, which says why. */
export function renderOfflineDiagnostics(diagnostics: Diagnostic[]): string {
  const title = "The run has no result";
  const lines = diagnostics.map(({ file, line, message, hint }) =>
    [file && `${file}${line ? `:${line}` : ""}:`, message, hint && `(${hint})`].filter(Boolean).join(" "),
  );
  return renderDocument({ title, offline: true }, <Notice title={title} message={lines.join("\n")} />);
}
