import { asText, isObject, type Json } from "../../util/json.ts";

const HANDOFF_NAME = /^transfer_(?:back_)?to_(.+)$/;

/**
 * The target of a call that is a framework's handoff, such as `billing` for `transfer_to_billing`. The name alone is
 * not enough, since `transfer_to_savings({ amount })` moves money.
 */
export function handoffTargetOf(name: string, args: Json): string | undefined {
  const target = HANDOFF_NAME.exec(name)?.[1];
  if (!isObject(args)) return undefined;
  // Google's ADK has one tool for all targets.
  if (target === "agent") return asText(args.agent_name ?? args.agentName ?? target);
  return Object.keys(args).length === 0 ? target : undefined;
}
