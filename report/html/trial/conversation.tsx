import type { EmbeddedAudio } from "../../../core/types/links.ts";
import { LIMITS } from "../../../core/util/limits.ts";
import { milliseconds } from "../../text.ts";
import type { TrialView } from "../../view/trial.ts";
import { Badge, Facts, Notes } from "../parts.tsx";
import { CheckCard } from "./checks.tsx";
import { Message } from "./messages.tsx";
import { ModelCalls } from "./model-calls.tsx";

/** The conversation, each turn followed by the checks that concern it. */
export function Conversation({ view, trialId, audio }: { view: TrialView; trialId: string; audio: AudioSource }) {
  const checksAt = Map.groupBy(view.checks, ({ shownAtTurn }) => shownAtTurn ?? "end");
  const cards = (place: number | "end") =>
    checksAt.get(place)?.map((check) => <CheckCard check={check} trialId={trialId} />);
  return (
    <section class="panel chat">
      <h2>
        Conversation <Badge tone="skipped">{view.medium}</Badge>
      </h2>
      <Recording recording={view.recording} source={audio} />
      {view.turns.length === 0 && <p class="quiet">Nothing was said.</p>}
      {view.turns.map(({ turn, entries, measures, quotes, modelCalls }) => (
        <div class="turn" data-turn={turn}>
          <Facts of={[turn === 0 ? "Greeting" : `Turn ${turn}`, ...measures]} />
          {entries.map((entry) => (
            <Message entry={entry} quotes={quotes} />
          ))}
          <ModelCalls calls={modelCalls} />
          {cards(turn)}
        </div>
      ))}
      {checksAt.has("end") && (
        <div class="turn">
          <Facts of={["The whole conversation"]} />
          {cards("end")}
        </div>
      )}
    </section>
  );
}

/** Where a recording is, or why the page does not have it. */
export type AudioSource = { url: string } | { missing: string };

const NONE_KEPT = "None of this call was kept: the run had reached its limit on recordings, or could not store it.";
const TRUNCATED = "The recording stops before the call did: it reached a limit, or the rest could not be stored.";
const NO_ROOM = `which holds ${LIMITS.recordedSecondsPerFile / 60} minutes of audio, failures first. \`tableread view\` plays it.`;

/** A call's recording as the offline file carries it. */
export function embeddedSource({ wavs, problem }: EmbeddedAudio, conversation: string): AudioSource {
  const base64 = wavs.get(conversation);
  if (base64) return { url: `data:audio/wav;base64,${base64}` };
  return {
    missing: `The recording is left out of this file, ${problem ? `since fetching failed. ${problem}` : NO_ROOM}`,
  };
}

function Recording({ recording, source }: { recording: TrialView["recording"]; source: AudioSource }) {
  if (!recording) return null;
  if (recording.seconds === 0) return <Notes of={[NONE_KEPT]} />;
  if ("missing" in source) return <Notes of={[source.missing]} />;
  return (
    <div class="recording">
      {/* biome-ignore lint/a11y/useMediaCaption: the transcript is beside it */}
      <audio controls preload="metadata" src={source.url} aria-label="Recording of the call" />
      <Facts of={[milliseconds(recording.seconds * 1000), "caller on the left", "agent on the right"]} />
      <Notes of={[recording.truncated && TRUNCATED]} />
    </div>
  );
}
