import { AgentCard, Message, Task, TaskArtifactUpdateEvent, TaskStatusUpdateEvent } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { agentCardHandler, jsonRpcHandler, restHandler, UserBuilder } from "@a2a-js/sdk/server/express";
import express from "express";
import { listen } from "../support/server.ts";

/**
 * An @a2a-js/sdk server with its endpoint at /a2a. `respond(act, messageNumber)` plays the agent. `card` may be false
 * for none, or a function that changes it; `blocking: false` makes the server answer before the task is done.
 */
export async function startA2aAgent(respond, options = {}) {
  const { binding = "JSONRPC", version = "1.0", streaming = false, tenant, card: edit, blocking = true } = options;
  const app = express();
  const server = await listen(app);
  const [messages, requests] = [[], []];
  const card = AgentCard.fromJSON({
    name: "Library desk",
    version: "1",
    capabilities: { streaming },
    supportedInterfaces: [{ url: `${server.url}/a2a`, protocolBinding: binding, protocolVersion: version, tenant }],
  });
  const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), {
    async execute(context, bus) {
      messages.push({ ...Message.toJSON(context.userMessage), tenant: context.context.tenant });
      await respond(actions(context, bus), messages.length);
    },
    async cancelTask() {},
  });
  if (!blocking) {
    const send = requestHandler.sendMessage.bind(requestHandler);
    requestHandler.sendMessage = (params, context) =>
      send({ ...params, configuration: { returnImmediately: true } }, context);
  }

  app.use((request, _, next) => {
    requests.push({ line: `${request.method} ${request.path}`, headers: request.headers });
    next();
  });
  const legacyCompat = { enabled: version === "0.3" };
  if (edit !== false) {
    const agentCardProvider = async () => (edit ? edit(structuredClone(card)) : card);
    const cards = agentCardHandler({ agentCardProvider, legacyCompat });
    app.use("/.well-known/agent-card.json", (request, response, next) => {
      // A 0.3 server knows no other card than its own.
      if (legacyCompat.enabled) delete request.headers["a2a-version"];
      cards(request, response, next);
    });
  }
  const handler = binding === "JSONRPC" ? jsonRpcHandler : restHandler;
  app.use("/a2a", handler({ requestHandler, userBuilder: UserBuilder.noAuthentication, legacyCompat }));
  return { ...server, messages, requests };
}

function actions({ taskId, contextId, task, userMessage }, bus) {
  const partsOf = (parts) => parts.map((part) => (typeof part === "string" ? { text: part } : part));
  const message = (parts) => ({ messageId: crypto.randomUUID(), contextId, role: "ROLE_AGENT", parts: partsOf(parts) });
  return {
    metadata: userMessage.metadata,
    say: (...parts) => bus.publish(AgentEvent.message(Message.fromJSON(message(parts)))),
    begin() {
      const fresh = Task.fromJSON({ id: taskId, contextId, status: { state: "TASK_STATE_SUBMITTED" } });
      bus.publish(AgentEvent.task(task ? { ...task, status: fresh.status } : { ...fresh, history: [userMessage] }));
    },
    resume: () => bus.publish(AgentEvent.task(task)),
    status(state, ...parts) {
      const status = { state: `TASK_STATE_${state}`, message: parts.length > 0 ? message(parts) : undefined };
      bus.publish(AgentEvent.statusUpdate(TaskStatusUpdateEvent.fromJSON({ taskId, contextId, status })));
    },
    artifact(artifactId, parts, append = false) {
      const update = { taskId, contextId, append, artifact: { artifactId, parts: partsOf(parts) } };
      bus.publish(AgentEvent.artifactUpdate(TaskArtifactUpdateEvent.fromJSON(update)));
    },
  };
}
