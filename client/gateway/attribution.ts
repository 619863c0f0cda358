// How a model request is tied to the turn that caused it, and so which turns may be in flight together.
import type { IncomingHttpHeaders } from "node:http";
import { BAGGAGE_KEY } from "../../core/net/gateway-protocol.ts";
import type { Message, ModelRequest } from "./apis/model-api.ts";
import type { Conversation } from "./conversation.ts";

/**
 * What shows whose a request is, from the best to the worst: a forwarded header, a last user message that is exactly
 * what the caller said, one that contains it, or nothing but that no other turn is in flight.
 */
const EVIDENCE = ["header", "exact_words", "quoted_words", "none"] as const;
export type Evidence = (typeof EVIDENCE)[number];

/** A shorter message, such as "yes", could be in any prompt by chance. */
const SHORTEST_QUOTE = 20;

const TRACEPARENT = /^[\da-f]{2}-([\da-f]{32})-/;
const BAGGAGE = new RegExp(`(?:^|,)\\s*${BAGGAGE_KEY.replace(".", "\\.")}\\s*=\\s*([\\da-f]{32})`);

/** The parts of a model request that can tell whose it is. */
export interface Clues {
  traceIds: string[];
  /** The ids of the answer and the calls that it goes on from. */
  ids: string[];
  /** Its last user message. */
  userText: string;
}

export interface TurnWords {
  conversation: Conversation;
  message: string;
}

export function cluesOf(headers: IncomingHttpHeaders, request: ModelRequest, messages: Message[]): Clues {
  const last = messages.findLastIndex(({ role }) => role === "user");
  const resultIds = messages.slice(last + 1).flatMap(({ results }) => results.map(({ id }) => id));
  return {
    traceIds: [TRACEPARENT.exec(`${headers.traceparent}`), BAGGAGE.exec(`${headers.baggage}`)].flatMap(
      (match) => match?.[1] ?? [],
    ),
    ids: [request.previousId, ...resultIds].flatMap((id) => id || []),
    userText: messages[last]?.text.trim() ?? "",
  };
}

export function worseOf(a: Evidence, b: Evidence): Evidence {
  return EVIDENCE.indexOf(a) > EVIDENCE.indexOf(b) ? a : b;
}

export function quotes({ userText }: Clues, message: string): boolean {
  return message !== "" && (userText === message || (message.length >= SHORTEST_QUOTE && userText.includes(message)));
}

/** Whether a request that has only this evidence could seem to belong to either turn. */
export function couldBeConfused(a: TurnWords, b: TurnWords, evidence: Evidence): boolean {
  if (evidence === "header") return false;
  if (evidence === "none" || a.message === "" || b.message === "") return true;
  return mightSend(a, b.message, evidence) || mightSend(b, a.message, evidence);
}

/** An agent may send an earlier message again, as after a confirmation, or put all that was said into one message. */
function mightSend({ conversation, message: own }: TurnWords, message: string, evidence: Evidence): boolean {
  const said = [own, ...conversation.turns.flatMap((turn) => [turn.message, ...turn.userTexts])];
  if (evidence === "exact_words") return said.includes(message);
  return message.length < SHORTEST_QUOTE || said.some((text) => text.includes(message));
}

/** The one turn whose caller's words a request holds, if no other turn could have sent them. */
export function findByWords<T extends TurnWords>(
  clues: Clues,
  turns: T[],
): { turn: T; evidence: Evidence } | undefined {
  const exact = turns.filter(({ message }) => message !== "" && message === clues.userText);
  const evidence = exact.length > 0 ? "exact_words" : "quoted_words";
  const [turn, ...more] =
    exact.length > 0 ? exact : turns.filter(({ message }) => message !== "" && clues.userText.includes(message));
  if (!turn || more.length > 0) return undefined;
  // A sub-agent's task may happen to be what another caller has just said.
  const isRival = (other: T) =>
    couldBeConfused(turn, other, evidence) || other.conversation.isRunningTask(turn.message);
  return turns.some((other) => other !== turn && isRival(other)) ? undefined : { turn, evidence };
}

/** Says why turns had to wait, for the report. */
export function whyHeldBack(evidence: Evidence): string | undefined {
  if (evidence === "header") return undefined;
  const which = evidence === "none" ? "its turns" : "turns with similar words";
  return (
    `The agent's model requests do not carry the turn's \`traceparent\` or \`baggage\` header, so the gateway sent ${which} one at a ` +
    "time. To play them at once, have the agent forward either header."
  );
}
