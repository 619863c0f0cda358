import type { EmbeddedAudio } from "../../../core/types/links.ts";
import { LIMITS } from "../../../core/util/limits.ts";
import { milliseconds } from "../../text.ts";
import type { TrialView } from "../../view/trial.ts";
import { Facts, Notes } from "../parts.tsx";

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

/** The player, which stays in view while the conversation scrolls. */
export function Recording({ recording, source }: { recording: TrialView["recording"]; source: AudioSource }) {
  if (!recording) return null;
  if (recording.seconds === 0) return <Notes of={[NONE_KEPT]} />;
  if ("missing" in source) return <Notes of={[source.missing]} />;
  return (
    <div class="recording">
      {/* biome-ignore lint/a11y/useMediaCaption: the transcript is beside it */}
      <audio controls preload="metadata" src={source.url} aria-label="Recording of the call" />
      <Facts of={[milliseconds(recording.seconds * 1000), "caller in the left channel, agent in the right"]} />
      <Notes of={[recording.truncated && TRUNCATED]} />
    </div>
  );
}

/** A time in the recording, such as "answer at 1:05". If the page has the recording, a click plays from there. */
export function Moment({ label, seconds, playable }: { label: string; seconds: number; playable: boolean }) {
  const time = `${label} ${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, "0")}`;
  const text = <span class="quiet">{time}</span>;
  if (!playable) return text;
  return (
    <>
      <button type="button" class="scripted" data-seek={seconds} title="Play from here">
        {time}
      </button>
      <noscript>{text}</noscript>
    </>
  );
}
