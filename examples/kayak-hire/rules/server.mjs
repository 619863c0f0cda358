// The agent on Tableread's default HTTP contract: one POST for each of the customer's messages.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { respond } from "./desk.mjs";
import { tools } from "./tools.mjs";

const bookings = new Map();

function playTurn({ conversation_id, message, variables, now }) {
  if (!bookings.has(conversation_id)) bookings.set(conversation_id, { name: variables?.customer_name });

  // Reporting each call is what lets a scenario assert on it.
  const tool_calls = [];
  function callTool(name, args) {
    const call = { name, arguments: args };
    tool_calls.push(call);
    try {
      call.result = tools[name](args);
    } catch (error) {
      call.error = error.message;
    }
    return call;
  }

  const today = new Date(now?.slice(0, 10) ?? Date.now());
  const reply = respond(bookings.get(conversation_id), message ?? "", today, callTool);
  return { reply, tool_calls };
}

createServer(async (request, response) => {
  const send = (status, body) =>
    response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
  if (request.url === "/health") return send(200, { ok: true });
  if (request.url !== "/chat" || request.method !== "POST") return send(404, { error: "POST to /chat" });
  try {
    send(200, playTurn(await json(request)));
  } catch (error) {
    send(400, { error: error.message });
  }
}).listen(Number(process.env.KAYAK_PORT || 4310), "127.0.0.1");
