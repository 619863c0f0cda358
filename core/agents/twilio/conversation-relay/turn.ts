import type { Io } from "../../../net/io.ts";
import { Fault } from "../../../types/fault.ts";
import type { AgentMessage, AgentState } from "../../../types/transcript.ts";
import { asText, isObject, type Json, tryParseJson } from "../../../util/json.ts";
import { selectAll } from "../../../util/json-path.ts";
import { LIMITS, megabytes } from "../../../util/limits.ts";
import type { Exchange, Reply } from "../../agent-type.ts";
import { detailsOf, Handset } from "../dialling.ts";
import type { ConversationRelayConfig as Config } from "./index.ts";
import { conversationRelay, type RelayEnding } from "./protocol.ts";

/** Twilio gives `handoffData` no form. These are the usual names for its target, the most specific first. */
const TARGET_KEYS = ["target", "team", "department", "queue", "reasonCode"];
const SSML_TAG = /<\/?(speak|break|emphasis|lang|p|phoneme|prosody|s|say-as|sub)(\s[^<>]*)?\/?>/g;
/** A close with the code for a normal one, or with none. */
const CLEAN_CLOSES = [1000, 1005];
const POLICY_VIOLATION = 1008;

export async function playTurn(config: Config, exchange: Exchange, io: Io): Promise<Reply> {
  const { conversationId, message, interruption: cut, timeoutMs, memory } = exchange;
  const handset = new Handset(conversationRelay, config, conversationId, io);
  const quietMs = config.end_of_turn_ms;
  const isOpening = memory === undefined;
  if (isOpening) await handset.dial({ details: detailsOf(config, exchange), language: config.language, quietMs });

  const welcome = isOpening && config.welcome_greeting ? [config.welcome_greeting] : [];
  const command = {
    say: message?.text || undefined,
    dtmf: message?.dtmf,
    // After Twilio's own greeting the agent may add one, and need not.
    silenceMs: !message && welcome.length > 0 ? quietMs : message?.silenceMs,
    opens: !message,
    interrupts: message?.interrupts,
    cutAfterMs: cut?.afterMs,
    timeoutMs,
  };
  // The agent may take its time twice: over a late message, and over its answer.
  const outcome = await handset.run(command, 2 * (timeoutMs + quietMs) + (command.silenceMs ?? 0));
  const { late, cutShort, ending, firstMs, lastMs } = outcome;
  const messages = spoken([...(message ? [] : welcome), ...outcome.messages]);
  const last = messages.at(-1);
  if (last && cutShort) last.interrupted = true;
  return {
    late: message ? spoken([...welcome, ...late]) : undefined,
    messages,
    state: ending && stateAfter(ending, config, handset.who, exchange.turn),
    capabilities: ["handoff"],
    timing: { first_ms: firstMs, last_ms: lastMs },
    memory: "on the line",
  };
}

export function hangUp(config: Config, conversationId: string, io: Io): Promise<void> {
  return new Handset(conversationRelay, config, conversationId, io).hangUp();
}

function spoken(texts: string[]): AgentMessage[] {
  return texts.map((text) => ({ text: text.replace(SSML_TAG, "").trim() })).filter(({ text }) => text !== "");
}

/** Throws for every ending but the agent's own hanging up. */
function stateAfter(ending: RelayEnding, config: Config, who: string, turn: number): AgentState {
  switch (ending.by) {
    case "end":
      return { end: true, ...handoffIn(ending.handoffData, config.handoff_path) };
    case "close": {
      const { code, reason, everSpoke } = ending;
      if (everSpoke && CLEAN_CLOSES.includes(code)) return { end: true };
      const closed = `${who} dropped the call on turn ${turn} (WebSocket code ${code}${reason && `: ${reason}`}).`;
      if (everSpoke || code !== POLICY_VIOLATION) throw new Fault("agent", `${closed} Look in its log.`);
      throw new Fault("agent_connection", `${closed} Check its \`auth_token\` and \`parameters\`.`);
    }
    case "garbage":
      throw new Fault("agent", `${who} sent a frame that Twilio would refuse (${ending.cause}): ${ending.frame}`);
    case "flood":
      throw new Fault("agent", `${who} sent more than the limit of ${megabytes(LIMITS.answerBytes)} in one turn.`);
    case "timeout": {
      const within = `on turn ${turn} within ${config.timeout_seconds} s`;
      const said = ending.midMessage
        ? `did not finish its answer ${within}. The final token of a message needs \`last: true\`.`
        : `did not answer ${within}.`;
      throw new Fault("agent", `${who} ${said}`, { timedOut: true });
    }
  }
}

function handoffIn(handoffData: string | undefined, path: string | undefined): AgentState {
  if (!handoffData?.trim()) return {};
  const output = tryParseJson(handoffData) ?? handoffData;
  if (path === undefined) return { output, handoff: usualTarget(output) };
  const target = selectAll(output, path)[0] ?? false;
  return { output, handoff: target === true || (target && asText(target)) || undefined };
}

function usualTarget(data: Json): string | true {
  const candidates = isObject(data) ? TARGET_KEYS.map((key) => data[key]) : [data];
  return candidates.find((value): value is string => typeof value === "string" && value !== "") ?? true;
}
