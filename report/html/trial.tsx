import type { RunSummary, ScenarioResult } from "../../core/types/run.ts";
import type { Ending, TrialResult } from "../../core/types/trial.ts";
import { AT_FAULT, causeOf } from "../findings.ts";
import { rerunCommand } from "../rerun.ts";
import { ruling } from "../standing.ts";
import { oneLine, printable } from "../text.ts";
import { usageFacts } from "../usage.ts";
import { Chat } from "./chat.tsx";
import { CheckList } from "./checks.tsx";
import { Changes } from "./diff.tsx";
import { type Links, trialAnchor } from "./links.ts";
import { Facts, GLYPHS, Glyph, milliseconds, Notes } from "./parts.tsx";
import type { AudioSource } from "./recording.tsx";
import { Timeline } from "./timeline.tsx";

export interface TrialOptions {
  links: Links;
  scenario: number;
  trial: number;
  /** Of all the scenario's trials. */
  statuses: TrialResult["status"][];
}

export interface TrialProps {
  run: RunSummary;
  scenario: Omit<ScenarioResult, "trials">;
  trial: TrialResult;
  options: TrialOptions;
}

const ENDINGS: Record<Ending, string> = {
  script: "the script ended",
  caller: "the caller ended it",
  agent: "the agent ended it",
  max_turns: "stopped at max_turns",
  max_tool_steps: "stopped at max_tool_steps",
  no_answer: "the agent gave no answer",
  no_answer_in_time: "the agent did not answer in time",
  agent_fault: "the agent's service failed",
  error: "ended by an error",
  cancelled: "cancelled",
};

export function TrialView({ run, scenario, trial, options, audio }: TrialProps & { audio: AudioSource }) {
  const id = trialAnchor(options.scenario, options.trial);
  const { error } = trial;
  return (
    <article id={id} class="trial">
      <a class="back" href={options.links.run(run.run_id)}>
        ← All scenarios
      </a>
      <header class="panel summary">
        <div class="heading">
          <Glyph tone={trial.status} />
          <div>
            <h1>{oneLine(scenario.name)}</h1>
            <Facts
              of={[
                `trial ${options.trial + 1} of ${options.statuses.length} ${trial.status}`,
                ENDINGS[trial.ended_by],
                milliseconds(trial.duration_seconds * 1000),
                ...usageFacts(trial.usage),
              ]}
            />
          </div>
        </div>
        {scenario.description && <p class="text">{printable(scenario.description)}</p>}
        <div class="standing">
          {options.statuses.length > 1 && <Pager runId={run.run_id} options={options} />}
          <p class="quiet">{ruling(scenario)}</p>
        </div>
        <Notes of={[error && `${AT_FAULT[causeOf(error, trial)]}: ${error.message}`, ...trial.notes]} />
      </header>
      <div class="columns">
        <div>
          <Chat trial={trial} id={id} audio={audio} />
          <Changes scenario={scenario} trial={trial} options={options} />
        </div>
        <aside>
          <CheckList trial={trial} id={id} />
          <Timeline trace={trial.trace} />
          <section class="panel">
            <h2>
              Run it again
              <button type="button" class="scripted" data-copy="">
                Copy
              </button>
            </h2>
            <pre class="command">{rerunCommand(run, scenario)}</pre>
            <Facts of={[`conversation ${trial.conversation_id}`]} />
          </section>
        </aside>
      </div>
    </article>
  );
}

/** Every trial of the offline file has a pager, so listing all trials in each would grow with their square. */
const NEIGHBOURS = 15;

function Pager({ runId, options }: { runId: string; options: TrialOptions }) {
  const { links, scenario, trial, statuses } = options;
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
