import { tool } from "@langchain/core/tools";
import { MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";
import { findOrder, getOpeningHours, INSTRUCTIONS, issueRefund } from "../shop.js";

const tools = [
  tool(findOrder, {
    name: "find_order",
    description: "Looks up an order.",
    schema: z.object({ order_id: z.string() }),
  }),
  tool(issueRefund, {
    name: "issue_refund",
    description: "Pays an amount back to the customer.",
    schema: z.object({ order_id: z.string(), amount: z.number() }),
  }),
  tool(getOpeningHours, {
    name: "get_opening_hours",
    description: "Says when the shop is open.",
    schema: z.object({}),
  }),
];

const model = new ChatOpenAI({ model: process.env.OPENAI_MODEL ?? "gpt-6-luna", useResponsesApi: true }).bindTools(
  tools,
);

async function callModel({ messages }) {
  return { messages: [await model.invoke([{ role: "system", content: INSTRUCTIONS }, ...messages])] };
}

export const graph = new StateGraph(MessagesAnnotation)
  .addNode("agent", callModel)
  .addNode("tools", new ToolNode(tools))
  .addEdge(START, "agent")
  .addConditionalEdges("agent", toolsCondition)
  .addEdge("tools", "agent")
  .compile({ checkpointer: new MemorySaver() });
