import { milliseconds, oneLine, printable } from "../../text.ts";
import type { TrialView } from "../../view/trial.ts";
import { Facts, GLYPHS, Glyph, type Links, Notes, trialAnchor } from "../parts.tsx";
import { CheckList } from "./checks.tsx";
import { Comparison } from "./comparison.tsx";
import { type AudioSource, Conversation } from "./conversation.tsx";
import { Timeline } from "./timeline.tsx";

/** One trial in full: its conversation, its checks and how it differs from earlier ones. */
export function TrialPage({ view, links, audio }: { view: TrialView; links: Links; audio: AudioSource }) {
  const { scenario, position } = view;
  const id = trialAnchor(position.scenario, position.trial);
  return (
    <article id={id} class="trial">
      <a class="back" href={links.run(view.runId)}>
        ← All scenarios
      </a>
      <header class="panel summary">
        <div class="heading">
          <Glyph tone={view.status} />
          <div>
            <h1>{oneLine(scenario.name)}</h1>
            <Facts
              of={[
                `trial ${position.trial + 1} of ${position.statuses.length} ${view.status}`,
                view.ending,
                milliseconds(view.seconds * 1000),
                ...view.usage,
              ]}
            />
          </div>
        </div>
        {scenario.description && <p class="text">{printable(scenario.description)}</p>}
        <div class="outcome">
          {position.statuses.length > 1 && <Pager view={view} links={links} />}
          <p>{oneLine(scenario.explanation)}</p>
        </div>
        {scenario.statistics && <p class="quiet">{scenario.statistics}</p>}
        <Notes of={view.notes} />
      </header>
      <div class="columns">
        <div>
          <Conversation view={view} trialId={id} audio={audio} />
          <Comparison view={view} />
        </div>
        <aside>
          <CheckList checks={view.checks} trialId={id} />
          <Timeline trace={view.trace} />
          <section class="panel">
            <h2>
              Run it again
              <button type="button" class="scripted" data-copy="">
                Copy
              </button>
            </h2>
            <pre class="command">{view.rerun}</pre>
            <Facts of={[`conversation ${view.conversationId}`]} />
          </section>
        </aside>
      </div>
    </article>
  );
}

/**
 * Every trial of the offline file has a pager, so listing all trials in each would make the file grow quadratically.
 */
const NEIGHBOURS = 15;

function Pager({ view: { runId, position }, links }: { view: TrialView; links: Links }) {
  const { scenario, trial, statuses } = position;
  const ends = [0, statuses.indexOf("failed"), statuses.length - 1];
  return (
    <nav class="pager" aria-label="Trials">
      {statuses.map(
        (status, at) =>
          (Math.abs(at - trial) <= NEIGHBOURS || ends.includes(at)) && (
            <a
              class={status}
              href={links.trial(runId, scenario, at)}
              aria-label={`Trial ${at + 1}, ${status}`}
              aria-current={at === trial ? "page" : undefined}
            >
              {`${GLYPHS[status]} ${at + 1}`}
            </a>
          ),
      )}
    </nav>
  );
}
