import type { CheckFunction } from "tableread";
import { expect } from "vitest";

/** The order's total is its quantity times the price that the stock tool gave. */
export const totalIsRight: CheckFunction = ({ tool_calls }) => {
  const stock = tool_calls.find(({ name }) => name === "check_stock");
  const order = tool_calls.find(({ name }) => name === "place_order");
  expect(order?.arguments.total).toBe(order?.arguments.quantity * stock?.result.price);
};
