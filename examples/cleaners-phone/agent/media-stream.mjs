// Media Streams: the socket carries audio, so the agent finds the caller's turns and stops itself when talked over.
import { Call, HANDLES_INTERRUPTIONS } from "./call.mjs";
import { fromMulaw, loudness, RATE, synthesize, transcribe } from "./speech.mjs";

const SPEECH_LOUDNESS = 400;
/** A click is not an interruption, and a breath is not the end of a turn. */
const BARGE_IN_MS = 100;
const END_OF_TURN_MS = 700;

export function mediaStream(socket) {
  let call;
  let streamSid;
  let answers = 0;
  /** The answer that Twilio is playing, and the caller's turn so far. */
  let playing;
  let turn;
  const send = (event, fields) => socket.send(JSON.stringify({ event, streamSid, ...fields }));

  async function speak({ say, transferTo }) {
    const audio = await synthesize(say);
    call.stopWaiting();
    playing = { mark: `answer-${++answers}`, transferTo };
    send("media", { media: { payload: audio.toString("base64") } });
    send("mark", { mark: { name: playing.mark } });
  }

  function played() {
    if (playing.transferTo) socket.close(1000);
    else if (!turn) call.awaitCaller();
    playing = undefined;
  }

  function stopTalking() {
    if (!playing || playing.transferTo || !HANDLES_INTERRUPTIONS) return;
    playing = undefined;
    send("clear");
    // With one mark for each answer, none of it is known to have been heard.
    call.dialogue.interrupted("");
  }

  function listen(samples) {
    const isSpeech = loudness(samples) > SPEECH_LOUDNESS;
    if (isSpeech) turn ??= { samples: [], speechMs: 0, quietMs: 0 };
    if (!turn) return;
    const ms = (samples.length / RATE) * 1000;
    call.stopWaiting();
    turn.samples.push(...samples);
    turn.speechMs += isSpeech ? ms : 0;
    turn.quietMs = isSpeech ? 0 : turn.quietMs + ms;
    if (isSpeech && turn.speechMs >= BARGE_IN_MS) stopTalking();
    if (turn.quietMs < END_OF_TURN_MS) return;
    const { samples: speech, speechMs } = turn;
    turn = undefined;
    if (speechMs < BARGE_IN_MS) call.awaitCaller();
    else call.answer(async (dialogue) => dialogue.hear(await transcribe(speech)));
  }

  socket.on("close", () => call?.end());
  return ({ event, start, media, dtmf, mark }) => {
    if (event === "start") {
      streamSid = start.streamSid;
      // A stream has no `from`, so the TwiML passes it on as a parameter.
      call = new Call(start.customParameters.caller_id, start.customParameters, speak);
    }
    if (event === "media") listen(fromMulaw(Buffer.from(media.payload, "base64")));
    if (event === "dtmf") call.answer((dialogue) => dialogue.press(dtmf.digit));
    if (event === "mark" && mark.name === playing?.mark) played();
  };
}
