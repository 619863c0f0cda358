import twilio from "twilio";
import { WebSocketServer } from "ws";
import { listen } from "../support/server.ts";

/**
 * A ConversationRelay agent. `answer(frame, call)` gets every frame; a string that it returns is said as one message.
 * With `authToken` it refuses a handshake that Twilio's own validator does not accept.
 */
export async function startRelayAgent(answer, { authToken, status } = {}) {
  const http = await listen((_, response) => response.end("up"));
  const origin = http.url.replace("http", "ws");
  const agent = { url: `${origin}/call`, calls: [], open: 0, mostOpen: 0, close };
  const sockets = new WebSocketServer({
    server: http.server,
    verifyClient({ req }, done) {
      const signature = req.headers["x-twilio-signature"] ?? "";
      if (authToken && !twilio.validateRequest(authToken, signature, origin + req.url, {})) done(false, 403);
      else done(!status, status);
    },
  });
  sockets.on("connection", (socket, request) => {
    const send = (frame) => socket.send(JSON.stringify(frame));
    const say = (token, last = true) => send({ type: "text", token, last });
    const call = { socket, request, frames: [], send, say };
    agent.calls.push(call);
    agent.open++;
    const live = [...sockets.clients].filter((each) => each.readyState === each.OPEN);
    agent.mostOpen = Math.max(agent.mostOpen, live.length);
    socket.on("close", () => agent.open--);
    socket.on("message", async (data) => {
      const frame = JSON.parse(String(data));
      call.frames.push(frame);
      const said = await answer(frame, call);
      if (typeof said === "string") say(said);
    });
  });
  function close() {
    for (const socket of sockets.clients) socket.terminate();
    return http.close();
  }
  return agent;
}

export const echo = (frame) => (frame.type === "prompt" ? `ok ${frame.voicePrompt}` : undefined);

export function relayConfig(url, more = {}, rest = {}) {
  return JSON.stringify({ agents: { bot: { type: "conversation-relay", url, end_of_turn_ms: 20, ...more } }, ...rest });
}
