import type { Entry } from "../../core/types/transcript.ts";
import type { TrialResult, TurnRecord } from "../../core/types/trial.ts";
import { count } from "../usage.ts";
import { CheckCard, turnOf } from "./checks.tsx";
import { AgentMessage, CallerMessage, StateChange, ToolCall } from "./messages.tsx";
import { Badge, Facts, milliseconds } from "./parts.tsx";
import { type AudioSource, Recording } from "./recording.tsx";

/** The conversation, each turn followed by the checks that concern it. `id` sets its anchors apart from other trials'. */
export function Chat({ trial, id, audio }: { trial: TrialResult; id: string; audio: AudioSource }) {
  const turns = Map.groupBy(trial.transcript, ({ turn }) => turn);
  const evidence = trial.checks.flatMap((check) => check.evidence ?? []);
  const checksAt = Map.groupBy(trial.checks.entries(), ([, check]) => {
    const turn = turnOf(check);
    return turn !== undefined && turns.has(turn) ? turn : "end";
  });
  const cards = (place: number | "end") =>
    checksAt.get(place)?.map(([at, check]) => <CheckCard check={check} id={`${id}-c-${at}`} />);
  return (
    <section class="panel chat">
      <h2>
        Conversation <Badge tone="skipped">{mediumOf(trial)}</Badge>
      </h2>
      <Recording recording={trial.recording} source={audio} />
      {turns.size === 0 && <p class="quiet">Nothing was said.</p>}
      {[...turns].map(([turn, entries]) => {
        const quotes = evidence.filter((item) => item.turn === turn).map(({ quote }) => quote);
        return (
          <div class="turn" data-turn={turn}>
            <Facts of={[turn === 0 ? "Greeting" : `Turn ${turn}`, ...measures(trial.turns, turn)]} />
            {entries.map((entry) => (
              <Message entry={entry} quotes={quotes} />
            ))}
            {cards(turn)}
          </div>
        );
      })}
      {checksAt.has("end") && (
        <div class="turn">
          <Facts of={["The whole conversation"]} />
          {cards("end")}
        </div>
      )}
    </section>
  );
}

function mediumOf({ channel, medium }: TrialResult): string {
  if (medium === "audio") return "voice, as audio";
  return channel === "voice" ? "voice, as text" : "text";
}

function measures(records: TurnRecord[], turn: number): string[] {
  const record = records.find((one) => one.turn === turn);
  if (!record) return [];
  const [first, last] = [milliseconds(record.first_ms ?? record.last_ms), milliseconds(record.last_ms)];
  return [
    first === last ? last : `${last} (first output ${first})`,
    record.dead_air_ms === undefined ? "" : `dead air ${milliseconds(record.dead_air_ms)}`,
    record.barge_in_ms === undefined ? "" : `spoke on for ${milliseconds(record.barge_in_ms)} when interrupted`,
    record.tokens ? `${count(record.tokens)} tokens` : "",
  ];
}

function Message({ entry, quotes }: { entry: Entry; quotes: string[] }) {
  switch (entry.role) {
    case "caller":
      return <CallerMessage entry={entry} quotes={quotes} />;
    case "agent":
      return <AgentMessage entry={entry} quotes={quotes} />;
    case "tool":
      return <ToolCall entry={entry} quotes={quotes} />;
    case "state":
      return <StateChange entry={entry} quotes={quotes} />;
  }
}
