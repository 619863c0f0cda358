import type { TrialView } from "../../view/trial.ts";
import { Badge, Facts } from "../parts.tsx";
import { CheckCard, ErrorCard } from "./checks.tsx";
import { Message } from "./messages.tsx";
import { ModelCalls } from "./model-calls.tsx";
import { type AudioSource, Moment, Recording } from "./recording.tsx";

/** The conversation, each turn followed by the checks and the error that concern it. */
export function Conversation({ view, trialId, audio }: { view: TrialView; trialId: string; audio: AudioSource }) {
  const { checks, error } = view;
  const playable = "url" in audio;
  const cardsAt = (turn: number | undefined) => [
    ...(error && error.shownAtTurn === turn ? [<ErrorCard error={error} trialId={trialId} />] : []),
    ...checks
      .filter(({ shownAtTurn }) => shownAtTurn === turn)
      .map((check) => <CheckCard check={check} trialId={trialId} />),
  ];
  const lastCards = cardsAt(undefined);
  return (
    <section class="panel chat">
      <h2>
        Conversation <Badge tone="skipped">{view.medium}</Badge>
      </h2>
      <Recording recording={view.recording} source={audio} />
      {view.turns.length === 0 && <p class="quiet">Nothing was said.</p>}
      {view.turns.map(({ turn, entries, measures, recorded: { start, answer }, quotes, modelCalls }) => (
        <div class="turn" data-turn={turn} data-seek={playable ? start : undefined}>
          <Facts of={[turn === 0 ? "Greeting" : `Turn ${turn}`, ...measures]} />
          {start !== undefined && (
            <div class="moments">
              <Moment label="begins at" seconds={start} playable={playable} />
              {answer !== undefined && <Moment label="answer at" seconds={answer} playable={playable} />}
            </div>
          )}
          {entries.map((entry) => (
            <Message entry={entry} quotes={quotes} />
          ))}
          <ModelCalls calls={modelCalls} />
          {cardsAt(turn)}
        </div>
      ))}
      {lastCards.length > 0 && (
        <div class="turn">
          <Facts of={["The whole conversation"]} />
          {lastCards}
        </div>
      )}
    </section>
  );
}
