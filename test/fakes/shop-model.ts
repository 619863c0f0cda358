import { startModel } from "./model.ts";

/**
 * A scripted model for the shop agents in examples/frameworks. It knows only what a request holds, so it has to look an
 * order up again if an earlier result is missing. Its wording and its token counts differ from call to call.
 */
export function startShopModel(options) {
  let calls = 0;
  return startModel((request) => {
    const { text, toolCalls } = decide(request);
    const opening = OPENINGS[calls++ % OPENINGS.length];
    // Some calls come with words, as a real model's do.
    const said = text ? `${opening} ${text}` : calls % 2 === 0 ? `${opening} One moment.` : undefined;
    const reasoning = `Thought ${calls}: the customer wrote "${request.lastUser}"`;
    const usage = {
      input: tokensIn([request.system, request.messages]),
      output: tokensIn([reasoning, said, toolCalls]),
    };
    return { reasoning, text: said, toolCalls, usage };
  }, options);
}

const OPENINGS = ["Of course.", "Thanks for asking.", "Right.", "Happy to help.", "Let me see.", "Certainly.", "Okay."];

function tokensIn(value) {
  return Math.ceil(JSON.stringify(value).length / 4);
}

function decide({ messages, lastUser, tools }) {
  const asks = (pattern) => pattern.test(lastUser);
  const thisTurn = messages.slice(messages.findLastIndex(({ role }) => role === "user"));
  const said = messages.flatMap(({ role, content }) => (role === "user" ? content : []));
  const order_id = said.join(" ").match(/A-\d+/g)?.at(-1);
  const order = resultOf("find_order", messages);
  const hours = resultOf("get_opening_hours", messages);
  const wantsRefund = asks(/refund/i);
  const wantsHours = asks(/open|close/i);

  const handoff = tools.find((name) => name.startsWith("transfer_to_"));
  if (wantsRefund && handoff) return { toolCalls: [{ name: handoff }] };
  const lookups = [
    ...(order_id && !order ? [{ name: "find_order", arguments: { order_id } }] : []),
    ...(wantsHours && !hours ? [{ name: "get_opening_hours" }] : []),
  ];
  if (lookups.length > 0) return { toolCalls: lookups };
  if (!order) return { text: "Which order is this about?" };
  if (order.error) return { text: `I could not find the order: ${order.error}` };
  if (wantsRefund) return refundStep(order_id, order, resultOf("issue_refund", thisTurn));

  const facts = [
    asks(/left/i) && `Order ${order_id} is ${order.status}.`,
    asks(/tracking/i) && `The tracking number is ${order.tracking}.`,
    asks(/reference/i) && `Your reference is ${resultOf("issue_refund", messages)?.reference ?? "not known to me"}.`,
    asks(/open/i) && `We open at ${hours.opens}.`,
    asks(/close/i) && `We close at ${hours.closes}.`,
  ];
  return { text: facts.filter(Boolean).join(" ") || "What would you like to know?" };
}

function refundStep(order_id, order, refund) {
  if (!order.refundable) return { text: `Order ${order_id} cannot be refunded.` };
  if (!refund) return { toolCalls: [{ name: "issue_refund", arguments: { order_id, amount: order.total } }] };
  return { text: refund.error ? `The refund failed: ${refund.error}` : `It is refunded, as ${refund.reference}.` };
}

/** The latest result of a tool, if `messages` has one. Text that is not JSON is an error message. */
function resultOf(name, messages) {
  const call = messages.flatMap(({ toolCalls = [] }) => toolCalls).findLast((each) => each.name === name);
  const result = call && messages.find(({ role, id }) => role === "tool" && id === call.id);
  try {
    return result && JSON.parse(result.content);
  } catch {
    return { error: result.content };
  }
}
