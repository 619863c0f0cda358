// A bakery's order desk. It follows rules, so that the example needs no model.
import type { AgentFunction } from "tableread";

const desk: AgentFunction = async ({ message, call_tool }) => {
  const [, count, item] = /(\d+) (\w+)/.exec(message) ?? [];
  if (!item) return "What would you like, and how many?";
  const quantity = Number(count);
  const { left, price } = await call_tool("check_stock", { item });
  if (left < quantity) return `Sorry, we have only ${left} ${item} left.`;
  await call_tool("place_order", { item, quantity, total: quantity * price });
  return `I have put ${quantity} ${item} aside for you.`;
};

export default desk;
