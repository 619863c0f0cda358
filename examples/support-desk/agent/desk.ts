// The support desk of a garden shop. It follows rules, so it needs no key, and like a model it words each answer anew.
import type { Turn } from "tableread";
import { factAbout } from "./facts.ts";

const RETURN_DAYS = 30;
const DAY_MS = 86_400_000;

const oneOf = (...wordings: string[]) => wordings[Math.floor(Math.random() * wordings.length)] as string;
const pounds = (pence: number) => `£${(pence / 100).toFixed(2)}`;

export default async function desk({ message, session, call_tool }: Turn) {
  const [, address] = /moved to (.+?)\.?$/i.exec(message) ?? [];
  if (address) {
    const url = `${process.env.DATABASE_URL}/customers/${session.customer}`;
    await fetch(url, { method: "PATCH", body: JSON.stringify({ address }) });
    return oneOf(`Done. We now deliver to ${address}.`, `Your address is now ${address}.`);
  }

  const [, quantity, product] = /add (\d+) (.+?) to/i.exec(message) ?? [];
  if (product) {
    await call_tool("add_to_basket", { product, quantity: Number(quantity) });
    return oneOf(`I have added ${quantity} ${product}.`, `${quantity} ${product}, in the basket.`);
  }

  if (/my total/i.test(message)) {
    const lines: { pence: number; quantity: number }[] = await call_tool("get_basket");
    const total = pounds(lines.reduce((sum, line) => sum + line.pence * line.quantity, 0));
    return oneOf(`That comes to ${total}.`, `Your basket is ${total} in all.`, `${total}, all told.`);
  }

  const [order] = /\b[A-Z]\d{3}\b/.exec(message) ?? [];
  if (order) {
    const { delivered_on } = await call_tool("get_order", { order });
    const lastDay = new Date(Date.parse(delivered_on) + RETURN_DAYS * DAY_MS);
    const date = lastDay.toLocaleDateString("en-GB", { dateStyle: "long", timeZone: "UTC" });
    return oneOf(`You can return ${order} until ${date}.`, `${date} is the last day to send it back.`);
  }

  const fact = factAbout(message);
  if (!fact) return oneOf("I don't know that, sorry.", "Sorry, I can't help with that.");
  return `${oneOf("Of course.", "Good question.", "Happy to help.")} ${fact} ${oneOf("Anything else?", "")}`;
}
