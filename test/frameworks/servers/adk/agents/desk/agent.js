import { FunctionTool, LlmAgent, LongRunningFunctionTool, requestInputTool } from "@google/adk";
import * as z from "zod";

const model = "gemini-2.5-flash";
const parameters = z.object({ order: z.string() });

const findOrder = new FunctionTool({
  name: "find_order",
  description: "Finds an order.",
  parameters,
  execute({ order }, context) {
    context.state.set("last_order", order);
    return { order, status: "shipped" };
  },
});
const trackParcel = new FunctionTool({
  name: "track_parcel",
  description: "Tracks an order's parcel.",
  parameters,
  execute() {
    throw new Error("The carrier is offline");
  },
});
const cancelOrder = new FunctionTool({
  name: "cancel_order",
  description: "Cancels an order.",
  parameters,
  requireConfirmation: true,
  execute: ({ order }) => ({ cancelled: order }),
});
const showOrder = new LongRunningFunctionTool({
  name: "show_order",
  description: "Shows an order in the customer's browser.",
  parameters,
  execute: () => undefined,
});

const billing = new LlmAgent({
  name: "billing",
  description: "Handles billing.",
  model,
  instruction: "You handle billing.",
  tools: [findOrder],
});

export const rootAgent = new LlmAgent({
  name: "desk",
  model,
  instruction: "You help {customer?} with orders.",
  tools: [findOrder, trackParcel, cancelOrder, showOrder, requestInputTool],
  subAgents: [billing],
});
