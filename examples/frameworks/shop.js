// The shop's own code, which the three JavaScript agents share.

const SHOP_API_URL = process.env.SHOP_API_URL ?? "http://127.0.0.1:4330";

export const INSTRUCTIONS = `You are the support assistant of a kitchenware shop. Be brief.
Look an order up once, and then answer from what you found. Quote numbers, times and references exactly.
Refund an order's total only if the order is refundable. If a tool fails, give its reason and wait for the customer.`;

async function request(path, options) {
  const response = await fetch(SHOP_API_URL + path, options);
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

export function findOrder({ order_id }) {
  return request(`/orders/${encodeURIComponent(order_id)}`);
}

export function issueRefund({ order_id, amount }) {
  const headers = { "content-type": "application/json" };
  return request("/refunds", { method: "POST", headers, body: JSON.stringify({ order_id, amount }) });
}

export async function getOpeningHours() {
  return { days: "Monday to Saturday", opens: "09:00", closes: "17:30" };
}
