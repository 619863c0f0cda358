import { Command, interrupt, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, dynamicSystemPromptMiddleware, humanInTheLoopMiddleware, tool } from "langchain";
import * as z from "zod";

const model = new ChatOpenAI({ model: "test-model", maxRetries: 0 });
const schema = z.object({ order: z.string() });

const findOrder = tool(({ order }) => ({ order, status: "shipped" }), {
  name: "find_order",
  description: "Finds an order.",
  schema,
});
const trackParcel = tool(
  () => {
    throw new Error("The carrier is offline");
  },
  { name: "track_parcel", description: "Tracks an order's parcel.", schema },
);
const cancelOrder = tool(({ order }) => ({ cancelled: order }), {
  name: "cancel_order",
  description: "Cancels an order.",
  schema,
});

export const agent = createAgent({
  model,
  tools: [findOrder, trackParcel, cancelOrder],
  contextSchema: z.object({ customer: z.string().optional() }),
  middleware: [
    dynamicSystemPromptMiddleware((_, { context }) => `You help ${context.customer ?? "a guest"} with orders.`),
    humanInTheLoopMiddleware({
      interruptOn: {
        cancel_order: { allowedDecisions: ["approve", "reject"], description: "May I run cancel_order?" },
      },
    }),
  ],
});

const transferToBilling = tool(
  (_, { state, toolCallId }) => {
    const result = { role: "tool", name: "transfer_to_billing", tool_call_id: toolCallId, content: "Transferred" };
    return new Command({ goto: "billing", graph: Command.PARENT, update: { messages: [...state.messages, result] } });
  },
  { name: "transfer_to_billing", description: "Hands the customer to billing.", schema: z.object({}) },
);
const desk = createAgent({ model, tools: [findOrder, transferToBilling], systemPrompt: "You help with orders." });
const billing = createAgent({ model, tools: [findOrder], systemPrompt: "You handle billing." });

/** Two agents, each a subgraph. */
export const team = new StateGraph(MessagesAnnotation)
  .addNode("desk", desk.graph, { ends: ["billing"] })
  .addNode("billing", billing.graph)
  .addEdge(START, "desk")
  .compile();

/** Makes a model call that is not part of the conversation, and then asks a question. */
export const form = new StateGraph(MessagesAnnotation)
  .addNode("classify", async () => {
    await model.invoke("Classify this.");
    return {};
  })
  .addNode("ask", () => ({ messages: [{ role: "assistant", content: `Noted: ${interrupt("Which order?")}` }] }))
  .addEdge(START, "classify")
  .addEdge("classify", "ask")
  .compile();
