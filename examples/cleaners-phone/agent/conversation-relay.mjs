// ConversationRelay: Twilio does the listening and the speaking, and the socket carries text.
import { Call, HANDLES_INTERRUPTIONS } from "./call.mjs";

/** Nothing here says when Twilio has finished speaking, so the agent estimates it. */
const MS_PER_WORD = 400;

export function conversationRelay(socket) {
  const send = (message) => socket.send(JSON.stringify(message));
  let call;

  function speak({ say, transferTo }) {
    send({ type: "text", token: say, last: true });
    if (transferTo) send({ type: "end", handoffData: JSON.stringify({ target: transferTo }) });
    else call.awaitCaller(say.split(" ").length * MS_PER_WORD);
  }

  socket.on("close", () => call?.end());
  return (message) => {
    if (message.type === "setup") call = new Call(message.from, message.customParameters ?? {}, speak);
    if (message.type === "prompt" && message.last) call.answer((dialogue) => dialogue.hear(message.voicePrompt));
    if (message.type === "dtmf") call.answer((dialogue) => dialogue.press(message.digit));
    if (message.type === "interrupt" && HANDLES_INTERRUPTIONS)
      call.dialogue.interrupted(message.utteranceUntilInterrupt);
  };
}
