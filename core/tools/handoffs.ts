import { asText, isObject, type Json } from "../util/json.ts";

const HANDOFF_NAME = /^transfer_(?:back_)?to_(.+)$/;
/** How OpenAI's Agents SDK describes a handoff, which may take any arguments. */
const HANDOFF_DESCRIPTION = /^hand ?off to\b/i;
/** What a handoff tells the next agent, or how it names that agent. */
const HANDOFF_ARGUMENT = /^(agent_?name|reason|summary|context|task(_?description)?)$/i;

/**
 * The target of a framework's handoff tool, such as `billing` for `transfer_to_billing`. The name alone is not enough,
 * since `transfer_to_savings({ amount })` moves money.
 */
export function handoffTarget(name: string, args: Json, description = ""): string | undefined {
  const target = HANDOFF_NAME.exec(name)?.[1];
  if (!isObject(args)) return undefined;
  const isHandoff =
    HANDOFF_DESCRIPTION.test(description) || Object.keys(args).every((key) => HANDOFF_ARGUMENT.test(key));
  if (!isHandoff) return undefined;
  // Google's ADK has one tool for all targets.
  return target === "agent" ? asText(args.agent_name ?? args.agentName ?? target) : target;
}
