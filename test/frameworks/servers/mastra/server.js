import { openai } from "@ai-sdk/openai";
import { Mastra } from "@mastra/core";
import { Agent } from "@mastra/core/agent";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { createNodeServer } from "@mastra/deployer/server";
import { Memory } from "@mastra/memory";
import * as z from "zod";

const model = openai.chat("test-model");
const orderTool = (id, description, more) =>
  createTool({ id, description, inputSchema: z.object({ order: z.string() }), ...more });

const tools = {
  find_order: orderTool("find_order", "Finds an order.", { execute: ({ order }) => ({ order, status: "shipped" }) }),
  track_parcel: orderTool("track_parcel", "Tracks an order's parcel.", {
    execute() {
      throw new Error("The carrier is offline");
    },
  }),
  cancel_order: orderTool("cancel_order", "Cancels an order.", {
    requireApproval: true,
    execute: ({ order }) => ({ cancelled: order }),
  }),
  change_address: orderTool("change_address", "Changes where an order goes.", {
    suspendSchema: z.object({ message: z.string() }),
    resumeSchema: z.object({ town: z.string() }),
    execute: (_, { agent }) => agent.resumeData ?? agent.suspend({ message: "Which town?" }),
  }),
  show_order: orderTool("show_order", "Shows an order in the customer's browser."),
};

const billing = new Agent({
  id: "billing",
  name: "Billing",
  description: "Handles billing.",
  instructions: "You handle billing.",
  model,
  tools: { find_order: tools.find_order },
});
const noSecrets = {
  id: "no-secrets",
  processInput: ({ messages, abort }) =>
    JSON.stringify(messages).includes("secret") ? abort("That is secret") : messages,
};
const settings = {
  instructions: ({ requestContext }) => `You help ${requestContext.get("customer") ?? "a guest"} with orders.`,
  model,
  tools,
  inputProcessors: [noSecrets],
  maxRetries: 0,
};
const desk = new Agent({ id: "desk", name: "Desk", ...settings, agents: { billing }, memory: new Memory() });
const forgetful = new Agent({ id: "no-memory", name: "No memory", ...settings });

// This is the server that `mastra build` bundles and `mastra dev` runs.
await createNodeServer(new Mastra({ agents: { desk, forgetful }, storage: new InMemoryStore() }), { tools: {} });
