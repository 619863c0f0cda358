import { asText, isObject, type Json } from "../util/json.ts";

const HANDOFF_NAME = /^transfer_(?:back_)?to_(.+)$/;
/** How OpenAI's Agents SDK describes a handoff, which may take any arguments. */
const HANDOFF_DESCRIPTION = /^hand ?off to\b/i;
/** What a handoff tells the next agent, or how it names that agent. */
const HANDOFF_ARGUMENT = /^(agent_?name|reason|summary|context|task(_?description)?)$/i;

/** The target of a call such as `transfer_to_billing`. One with an amount, as in `transfer_to_savings`, has none. */
export function handoffTarget(name: string, args: Json): string | undefined {
  const target = HANDOFF_NAME.exec(name)?.[1];
  const given = isObject(args) ? args : {};
  if (Object.keys(given).some((key) => /amount/i.test(key))) return undefined;
  // Google's ADK has one tool for all targets.
  return target === "agent" ? asText(given.agent_name ?? given.agentName ?? target) : target;
}

/** Whether a call with a handoff's name surely does nothing else, and so may run without being listed. */
export function isOnlyHandoff(args: Json, description = ""): boolean {
  return (
    isObject(args) &&
    (HANDOFF_DESCRIPTION.test(description) || Object.keys(args).every((key) => HANDOFF_ARGUMENT.test(key)))
  );
}
