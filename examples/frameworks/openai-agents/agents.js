import { Agent, tool } from "@openai/agents";
import { z } from "zod";
import { findOrder, getOpeningHours, INSTRUCTIONS, issueRefund } from "../shop.js";

const model = process.env.OPENAI_MODEL ?? "gpt-6-luna";

const findOrderTool = tool({
  name: "find_order",
  description: "Looks up an order.",
  parameters: z.object({ order_id: z.string() }),
  execute: findOrder,
});

const issueRefundTool = tool({
  name: "issue_refund",
  description: "Pays an amount back to the customer.",
  parameters: z.object({ order_id: z.string(), amount: z.number() }),
  execute: issueRefund,
});

const openingHoursTool = tool({
  name: "get_opening_hours",
  description: "Says when the shop is open.",
  parameters: z.object({}),
  execute: getOpeningHours,
});

const refunds = new Agent({
  name: "refunds",
  handoffDescription: "Decides on refunds and pays them.",
  instructions: INSTRUCTIONS,
  model,
  tools: [findOrderTool, issueRefundTool],
});

export const triage = new Agent({
  name: "triage",
  instructions: `${INSTRUCTIONS}\nHand every request for a refund to the refunds agent.`,
  model,
  tools: [findOrderTool, openingHoursTool],
  handoffs: [refunds],
});
