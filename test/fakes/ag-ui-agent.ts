import { EventSchema, RunAgentInputSchema } from "@ag-ui/core/schemas";
import { EventEncoder } from "@ag-ui/encoder";
import { listen, readJson, sendJson } from "../support/server.ts";

/**
 * An agent on the AG-UI packages, which validate its input and its events. `respond(input, runNumber)` gives the events
 * after RUN_STARTED; RUN_FINISHED follows unless they end the run themselves.
 */
export async function startAgUiAgent(respond) {
  const inputs = [];
  const server = await listen(async (request, response) => {
    const { data: input, error } = RunAgentInputSchema.safeParse(await readJson(request));
    if (error) return sendJson(response, 422, error.issues);
    inputs.push(input);
    const events = await respond(input, inputs.length);
    const ending = /^RUN_/.test(events.at(-1)?.type) ? [] : [{ type: "RUN_FINISHED" }];
    const encoder = new EventEncoder({ accept: request.headers.accept });
    const ids = { threadId: input.threadId, runId: input.runId };
    response.writeHead(200, { "content-type": encoder.getContentType() });
    for (const event of [{ type: "RUN_STARTED" }, ...events, ...ending]) {
      response.write(encoder.encode(EventSchema.parse(/^RUN_[SF]/.test(event.type) ? { ...ids, ...event } : event)));
    }
    response.end();
  });
  return { ...server, inputs };
}

export function says(...deltas) {
  const messageId = crypto.randomUUID();
  return [
    { type: "TEXT_MESSAGE_START", messageId, role: "assistant" },
    ...deltas.map((delta) => ({ type: "TEXT_MESSAGE_CONTENT", messageId, delta })),
    { type: "TEXT_MESSAGE_END", messageId },
  ];
}

export function calls(toolCallId, toolCallName, ...deltas) {
  return [
    { type: "TOOL_CALL_START", toolCallId, toolCallName },
    ...deltas.map((delta) => ({ type: "TOOL_CALL_ARGS", toolCallId, delta })),
    { type: "TOOL_CALL_END", toolCallId },
  ];
}

export function returns(toolCallId, content) {
  return { type: "TOOL_CALL_RESULT", messageId: crypto.randomUUID(), toolCallId, content };
}
