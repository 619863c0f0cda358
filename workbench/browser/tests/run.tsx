// Starting a run, and following it.
import { Fragment } from "preact";
import type { RunChoice, RunState } from "../../protocol.ts";
import { ask } from "../api.ts";
import { unsavedPaths } from "../editor/drafts.ts";
import { useAction, useLoaded } from "../hooks.ts";
import { Dialog, Notes, Problems } from "../parts.tsx";

function subjectOf({ names, suite, version }: RunChoice): string {
  const scenarios = names
    ? names.length === 1
      ? names[0]
      : `${names.length} scenarios`
    : `the whole suite “${suite}”`;
  return version ? `${scenarios}, on the version “${version}”` : `${scenarios}`;
}

interface EstimateProps {
  choice: RunChoice;
  onStarted(): void;
  onClose(): void;
}

/** Says what a run would play and cost, and starts it only then. */
export function EstimateDialog({ choice, onStarted, onClose }: EstimateProps) {
  const { value: estimate, problems } = useLoaded(JSON.stringify(choice), () => ask("estimate", choice));
  const starting = useAction();
  if (!estimate && problems.length === 0) return null;
  const start = () => starting.attempt(() => ask("startRun", choice).then(onStarted).then(onClose));
  return (
    <Dialog title={`Run ${subjectOf(choice)}?`} action={estimate && "Start the run"} onSubmit={start} onClose={onClose}>
      {estimate && (
        <dl class="estimate">
          {estimate.facts.map(([label, text]) => (
            <Fragment key={text}>
              {label && <dt>{label}</dt>}
              <dd>{text}</dd>
            </Fragment>
          ))}
        </dl>
      )}
      <Notes
        of={[
          ...unsavedPaths().map((path) => `Your edits to ${path} are not saved, so they will not be played.`),
          estimate?.endsChat && "This ends the open chat. You can still save it.",
        ]}
      />
      <Problems of={[...problems, ...starting.problems]} />
    </Dialog>
  );
}

const PHASES = { starting: "Starting", playing: "Running", stopping: "Stopping", over: "Played" };

/** The progress of the workbench's run, and then its verdict. */
export function RunPanel({ run, onChange }: { run: RunState; onChange(): void }) {
  const { attempt, problems } = useAction();
  const { phase, outcome, finished, total, url } = run;
  const progress = total > 0 ? [`${finished} of ${total} trials finished`] : [];
  return (
    <section class="panel run" aria-label="Run">
      <div class="toolbar">
        <span class={`glyph ${outcome?.tone ?? "running"}`} aria-hidden="true">
          {outcome?.glyph ?? "…"}
        </span>
        <div>
          <p role="status">
            <b>{outcome?.label ?? `${PHASES[phase]} ${subjectOf(run)}`}</b>
          </p>
          <p class="quiet">{(outcome ? [subjectOf(run), ...outcome.details] : progress).join(" · ")}</p>
        </div>
        <div class="buttons">
          {url && <a href={url}>Open the report</a>}
          {!outcome && (
            <button
              type="button"
              aria-disabled={phase === "stopping"}
              onClick={() => attempt(() => ask("stopRun", {}).then(onChange))}
            >
              Stop
            </button>
          )}
        </div>
      </div>
      {!outcome && <progress aria-label="Trials finished" value={finished} max={total || 1} />}
      <Problems of={[...run.errors, ...problems]} />
    </section>
  );
}
