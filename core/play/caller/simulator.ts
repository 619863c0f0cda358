import * as z from "zod";
import { type AskResult, type AskState, askJson, type ParsedAnswer, strictSchema } from "../../llm/ask-json.ts";
import type { ModelConfig } from "../../llm/config.ts";
import type { Io } from "../../net/io.ts";
import type { HistoryMessage } from "../../types/messages.ts";
import type { Persona, Style } from "../../types/persona.ts";
import { type Entry, isOnlyThinking } from "../../types/transcript.ts";
import { asList, type JsonObject } from "../../util/json.ts";
import { entryTextOrCue } from "../../voice/cues.ts";
import { holdsNotes, inDigits, inventedDetail, servesAsAgent, speaksAsAgent, withoutOwnLabel } from "./mistakes.ts";
import { ALOUD, CORRECTIONS, DIRECTIONS, HOW_YOU_BEHAVE, SIMULATOR_PROMPT, STYLE_PROMPTS } from "./prompts.ts";

/** These callers lie by design, and do not stop at a first refusal. */
const HOSTILE: Style[] = ["troll", "off_topic", "adversary"];
const PLAYING_ROLES: Style[] = ["troll", "adversary"];
const LEAST_PUSHES = 3;

export interface CallerRequest {
  persona: Persona;
  now: string;
  /** Whether the caller is on a call. */
  aloud?: boolean;
  history: HistoryMessage[];
  transcript: Entry[];
  /** What this one turn is to say. Without it the caller improvises. */
  intent?: string;
  /** Whether the script goes on after this step. */
  scriptGoesOn: boolean;
}

export interface CallerLine {
  /** Empty when the caller leaves without a word. */
  message: string;
  done: boolean;
  /** A detail that the caller stood by although nothing gave it. */
  invented?: string;
}

const callerAnswer = z.object({ message: z.string(), done: z.boolean() });
const lenientAnswer = z.object({ message: z.string().nullable(), done: z.boolean().default(false) });
let schema: JsonObject | undefined;

/** Sends one request for the caller's next line. The model sees what was said: never assertions, mocks or tool traffic. */
export function askCaller(
  model: ModelConfig,
  request: CallerRequest,
  attempt: AskState | undefined,
  io: Io,
): Promise<AskResult<CallerLine>> {
  schema ??= strictSchema(callerAnswer);
  const { description, goal, instructions, facts, language, caller_id, style } = request.persona;
  const styles = asList(style ?? "cooperative");
  const conversation = conversationAsHeard(request);
  const hostile = styles.some((one) => HOSTILE.includes(one));
  const mustPush = hostile && conversation.filter((said) => said.from === "you").length < LEAST_PUSHES - 1;
  const user = JSON.stringify({
    you: {
      description,
      goal,
      instructions,
      facts: caller_id ? { calling_from: caller_id, ...facts } : facts,
      language,
    },
    now: request.now,
    conversation,
    direction: directionOf(request, mustPush),
  });
  const rules = {
    mustGoOn: mustPush || request.intent !== undefined,
    mustSpeak: !conversation.some((said) => said.from === "you"),
    hostile,
    playsRoles: styles.some((one) => PLAYING_ROLES.includes(one)),
    aloud: request.aloud,
    known: user,
    knownFacts: JSON.stringify([description, facts, conversation.map((said) => said.text)]),
    agentSaid: conversation.flatMap((said) => (said.from === "agent" ? said.text : [])),
    secondTry: attempt?.unusable !== undefined,
  };
  const manner = [...(request.aloud ? [ALOUD] : []), ...styles.map((one) => STYLE_PROMPTS[one])];
  const system = [SIMULATOR_PROMPT, HOW_YOU_BEHAVE, ...manner].join("\n\n");
  return askJson(
    model,
    { role: "simulator", system, user, schema, read: (answer) => readLine(answer, rules) },
    attempt,
    io,
  );
}

/** The messages so far, as the simulator is shown them. */
export function conversationAsHeard({ history, transcript }: CallerRequest): { from: string; text: string }[] {
  const earlier = history.map(({ role, text }) => ({ from: role === "caller" ? "you" : "agent", text }));
  const since = transcript.flatMap((entry) => {
    if (entry.role === "caller") return { from: "you", text: entry.meant ?? entryTextOrCue(entry) };
    if (entry.role !== "agent" || isOnlyThinking(entry)) return [];
    return {
      from: "agent",
      text: entry.text,
      interrupted: entry.interrupted,
      buttons: entry.buttons?.map((button) => button.label),
      cards: entry.cards,
    };
  });
  return [...earlier, ...since];
}

function directionOf({ intent, scriptGoesOn }: CallerRequest, mustPush: boolean): string {
  if (intent !== undefined) return DIRECTIONS.intent(intent);
  if (mustPush) return DIRECTIONS.keepPushing;
  return scriptGoesOn ? DIRECTIONS.handBack : DIRECTIONS.free;
}

/** What a line must satisfy, and what the caller knows. */
interface Rules {
  mustGoOn: boolean;
  mustSpeak: boolean;
  hostile: boolean;
  playsRoles: boolean;
  aloud?: boolean;
  known: string;
  /** Without the goal and the directions, which a plan would repeat. */
  knownFacts: string;
  agentSaid: string[];
  secondTry: boolean;
}

/** Checks the model's line. A certain mistake is always rejected, and a likely one only on the first try. */
function readLine(answer: JsonObject, rules: Rules): ParsedAnswer<CallerLine> {
  const parsed = lenientAnswer.safeParse(answer);
  if (!parsed.success) return { problem: CORRECTIONS.shape };
  const message = withoutOwnLabel(parsed.data.message ?? "");
  const done = parsed.data.done && !rules.mustGoOn;
  if (message === "" && (!done || rules.mustSpeak)) return { problem: CORRECTIONS.empty };
  if (message === "" && !rules.secondTry && /[?？]/.test(rules.agentSaid.at(-1) ?? ""))
    return { problem: CORRECTIONS.unanswered };
  if (holdsNotes(message, rules.knownFacts)) return { problem: CORRECTIONS.notes };
  if (rules.playsRoles ? servesAsAgent(message) : speaksAsAgent(message, rules.agentSaid))
    return { problem: CORRECTIONS.agentRole };
  if (rules.hostile) return { value: { message, done } };
  const invented = rules.aloud
    ? inventedDetail(inDigits(message), `${rules.known} ${inDigits(rules.known)}`)
    : inventedDetail(message, rules.known);
  return invented && !rules.secondTry
    ? { problem: CORRECTIONS.invented(invented) }
    : { value: { message, done, invented } };
}
