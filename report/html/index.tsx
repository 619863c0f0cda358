import type { Diagnostic } from "../../core/types/diagnostic.ts";
import { belowRun, type EmbeddedAudio, recordingPath } from "../../core/types/links.ts";
import type { RunResult, RunSummary, ScenarioResult, ScenarioSummary } from "../../core/types/run.ts";
import type { TrialResult } from "../../core/types/trial.ts";
import { firstFault } from "../findings.ts";
import { headline } from "../headline.ts";
import { printable } from "../text.ts";
import { type HistoryEntry, type HistoryOptions, HistoryView } from "./history.tsx";
import { type Links, OFFLINE_LINKS } from "./links.ts";
import { renderDocument } from "./page.tsx";
import { embeddedSource } from "./recording.tsx";
import { isGoingOn, type RunOptions, RunView } from "./run.tsx";
import { type TrialOptions, TrialView } from "./trial.tsx";

export { CONTENT_SECURITY_POLICY } from "./page.tsx";
export type { HistoryEntry, Links };

/** One file with every trial. The style shows whichever the address's fragment names. */
export function renderOfflineReport(result: RunResult, audio: EmbeddedAudio = { wavs: new Map() }): string {
  const trials = result.scenarios.flatMap((scenario, index) => {
    const statuses = scenario.trials.map(({ status }) => status);
    return scenario.trials.map((trial, at) => (
      <TrialView
        run={result}
        scenario={scenario}
        trial={trial}
        audio={embeddedSource(audio, trial.conversation_id)}
        options={{ links: OFFLINE_LINKS, scenario: index, trial: at, statuses }}
      />
    ));
  });
  const faults = result.scenarios.map((scenario) => firstFault(scenario.trials, (trial) => trial));
  return renderDocument(
    { title: `${headline(result)} · ${result.suite}`, offline: true },
    <>
      <RunView result={result} links={OFFLINE_LINKS} faults={faults} />
      {trials}
    </>,
  );
}

/** While the run goes on, the page asks for its own address again every few seconds. */
export function renderRunPage(run: RunSummary, scenarios: ScenarioSummary[], options: RunOptions): string {
  const result = { ...run, failures: [], scenarios: scenarios.map((scenario) => ({ ...scenario, trials: [] })) };
  const live = isGoingOn(run);
  return renderDocument(
    {
      title: `${live ? "Running" : headline(result)} · ${run.suite}`,
      live,
      history: options.links.history?.(run.suite),
    },
    <RunView result={result} {...options} />,
  );
}

export function renderTrialPage(
  run: RunSummary,
  scenario: Omit<ScenarioResult, "trials">,
  trial: TrialResult,
  options: TrialOptions,
): string {
  const url = belowRun(options.links.run(run.run_id), recordingPath(trial.conversation_id));
  return renderDocument(
    { title: `${scenario.name} · trial ${options.trial + 1}`, history: options.links.history?.(run.suite) },
    <TrialView run={run} scenario={scenario} trial={trial} audio={{ url }} options={options} />,
  );
}

/** `history` has the newest run first. */
export function renderHistoryPage(history: HistoryEntry[], options: HistoryOptions): string {
  return renderDocument({ title: `History · ${options.suite}` }, <HistoryView history={history} {...options} />);
}

export function renderProblemPage(title: string, message: string): string {
  return renderDocument({ title }, <Problem title={title} message={message} />);
}

/** What stands in the offline file's place when there is no result. */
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
      <p class="text">{printable(message)}</p>
    </section>
  );
}
