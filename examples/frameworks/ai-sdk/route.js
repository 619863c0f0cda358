import { openai } from "@ai-sdk/openai";
import {
  convertToModelMessages,
  createUIMessageStreamResponse,
  isStepCount,
  streamText,
  tool,
  toUIMessageStream,
} from "ai";
import { z } from "zod";
import { findOrder, getOpeningHours, INSTRUCTIONS, issueRefund } from "../shop.js";

const tools = {
  find_order: tool({
    description: "Looks up an order.",
    inputSchema: z.object({ order_id: z.string() }),
    execute: findOrder,
  }),
  issue_refund: tool({
    description: "Pays an amount back to the customer.",
    inputSchema: z.object({ order_id: z.string(), amount: z.number() }),
    execute: issueRefund,
  }),
  get_opening_hours: tool({
    description: "Says when the shop is open.",
    inputSchema: z.object({}),
    execute: getOpeningHours,
  }),
};

/** The route that `useChat` posts to. */
export async function POST(request) {
  const { messages } = await request.json();
  const result = streamText({
    model: openai(process.env.OPENAI_MODEL ?? "gpt-6-luna"),
    instructions: INSTRUCTIONS,
    messages: await convertToModelMessages(messages),
    tools,
    stopWhen: isStepCount(5),
  });
  return createUIMessageStreamResponse({ stream: toUIMessageStream({ stream: result.stream }) });
}
