// Signs that the agent's report of its tool calls was not read whole. A check on such a call would prove nothing.
import { shapeOf } from "../../agents/response.ts";
import { entriesOf, type ToolEntry } from "../../types/transcript.ts";
import { overlookedName } from "../../types/trial.ts";
import { isObject, type Json, tryParseJson } from "../../util/json.ts";
import type { Evidence, NamedTool } from "./assertion-type.ts";

/** Says so if a wrong mapping seems to have missed a call of one of these tools. */
export function overlookedCallEvidence(tools: NamedTool[], { turns }: Evidence): string | undefined {
  for (const { names, cause } of turns.flatMap(({ overlooked_calls = [] }) => overlooked_calls)) {
    const tool = tools.find(({ name }) => names.includes(overlookedName(name)));
    if (tool) return `the agent's answer names ${tool.name}, but no call was read from it. ${cause}`;
  }
  return undefined;
}

/** Says so if a check depends on a call's arguments, and they were not found. */
export function unreadArgumentsEvidence(
  tools: NamedTool[],
  forbids: (call: ToolEntry) => boolean,
  { transcript }: Evidence,
): string | undefined {
  for (const call of entriesOf(transcript, "tool")) {
    const { name, unread } = call;
    if (!unread) continue;
    const wouldForbid = Object.values(unread).some((args) => forbids({ ...call, arguments: args }));
    if (!asksArguments(tools, call) && !(wouldForbid && !forbids(call))) continue;
    const advice = "Set `response.tool_calls.arguments` to their path within a call";
    return `no arguments of ${name} were found in the agent's report. ${advice}. It also holds ${shapeOf(unread)}`;
  }
  return undefined;
}

/** Says so if a check reads arguments that were reported as text like `{'amount': 500}`, which no pattern matches. */
export function textArgumentsEvidence(tools: NamedTool[], { transcript }: Evidence): string | undefined {
  const isText = ({ origin, arguments: args }: ToolEntry) =>
    origin !== "invalid" && typeof args === "string" && args.trimStart().startsWith("{");
  const call = entriesOf(transcript, "tool").find((entry) => isText(entry) && asksArguments(tools, entry));
  return call && `the arguments of ${call.name} on turn ${call.turn} are text that is not valid JSON`;
}

/** As `textArgumentsEvidence`, for a check on the fields of a result that is written like `{'verified': True}`. */
export function textResultEvidence(tools: NamedTool[], { transcript }: Evidence): string | undefined {
  const isText = ({ result }: ToolEntry) =>
    typeof result === "string" && /^[\s[]*\{/.test(result) && tryParseJson(result) === undefined;
  const isAsked = ({ name }: ToolEntry) => tools.some((tool) => tool.name === name && namesField(tool.result));
  const call = entriesOf(transcript, "tool").find((entry) => isText(entry) && isAsked(entry));
  return call && `the result of ${call.name} on turn ${call.turn} is text that is not valid JSON`;
}

/** Whether a pattern has a key that is no operator. */
function namesField(pattern: Json | undefined): boolean {
  if (Array.isArray(pattern)) return pattern.some(namesField);
  return isObject(pattern) && Object.entries(pattern).some(([key, item]) => !key.startsWith("$") || namesField(item));
}

function asksArguments(tools: NamedTool[], { name }: ToolEntry): boolean {
  return tools.some((tool) => tool.name === name && tool.with !== undefined);
}
