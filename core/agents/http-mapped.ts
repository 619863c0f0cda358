import * as z from "zod";
import { Fault } from "../fault.ts";
import { isObject, type Json, type JsonObject } from "../json.ts";
import type { Reply } from "./agent-type.ts";
import { answerFields } from "./http-fields.ts";
import {
  type Piece,
  type ResponseMapping,
  type Selector,
  selectorOf,
  sessionSelectors,
  type ToolSelector,
  valuesIn,
} from "./http-mapping.ts";
import { readReply } from "./http-reply.ts";
import { shapeOf } from "./http-shape.ts";
import { joinToolCalls } from "./http-tools.ts";
import { isSessionName } from "./session.ts";

const LISTS = ["buttons", "cards", "sources", "guardrails"];
const MAPS = ["variables", "scores", "usage"];
const MOST_SHAPES = 8;

/** The mappings that have matched in this conversation, and so are known to be right. */
const memorySchema = z.array(z.string()).catch([]);

interface Field {
  selector: ToolSelector & { optional?: boolean };
  isMapped: boolean;
  values: Json[];
}

/** Gathers the fields of the default contract from a body or a stream's events, by the agent's `response`. */
export class MappedAnswer {
  readonly #fields = new Map<string, Field>();
  readonly #shapes = new Set<string>();
  readonly #who: string;
  readonly #streamed: boolean;

  constructor(config: { response?: ResponseMapping; reports?: string[] }, who: string, streamed: boolean) {
    this.#who = who;
    this.#streamed = streamed;
    const { session, done: _, ...mapped } = config.response ?? {};
    // Another format may use our names for other things, so they count only where the config vouches for them.
    const usual = mapped.reply || mapped.output ? (config.reports ?? []) : Object.keys(answerFields.shape);
    for (const name of usual) this.#fields.set(name, { selector: { path: `$.${name}` }, isMapped: false, values: [] });
    for (const [name, mapping] of Object.entries({ ...mapped, ...sessionSelectors(session) })) {
      if (mapping) this.#fields.set(name, { selector: selectorOf<Selector>(mapping), isMapped: true, values: [] });
    }
  }

  /** Gives the words that the piece adds. */
  take(piece: Piece): string {
    const shape = shapeOf(piece.value);
    if (this.#shapes.size < MOST_SHAPES) this.#shapes.add(piece.event ? `${piece.event}: ${shape}` : shape);
    const before = this.#valuesOf("reply").length;
    for (const [name, { selector, isMapped, values }] of this.#fields) {
      const isBareText = name === "reply" && !isMapped && typeof piece.value === "string" && isUnnamed(piece);
      const isMark = (name === "end" || name === "handoff") && selector.path === undefined;
      for (const value of isBareText ? [piece.value] : valuesIn(piece, selector)) values.push(isMark || value);
    }
    return this.#valuesOf("reply").slice(before).flat().filter(isText).join("");
  }

  finish(memory: Json | undefined): Reply {
    const proven = memorySchema.parse(memory);
    const fields = [...this.#fields];
    const matched = fields
      .filter(([name, { values }]) => (isSessionName(name) ? values.some(isId) : values.length > 0))
      .map(([name]) => name);
    const absent = fields.filter(([name, field]) => field.isMapped && ![...matched, ...proven].includes(name));
    const main = this.#fields.has("reply") ? "reply" : "output";
    for (const [name, { selector }] of absent) {
      if ((name === main || isSessionName(name)) && !selector.optional) throw this.#mismatch(name);
    }
    if (matched.every(isSessionName)) throw this.#mismatch(main);

    const sessions = matched.filter(isSessionName);
    const named = matched.filter((name) => !isSessionName(name) && name !== "tool_results");
    const body = Object.fromEntries(named.map((name) => [name, this.#combined(name)]));
    if (this.#valuesOf("tool_results").flat().some(Boolean)) body.tool_calls ??= this.#toolCalls();
    const captured = sessions.map((name) => [name, this.#valuesOf(name).findLast(isId)]);
    return {
      ...readReply(body, this.#who),
      session: Object.fromEntries(captured),
      unmatched: absent.map(([name]) => this.#mismatch(name).message),
      memory: [...new Set([...proven, ...matched])],
    };
  }

  #valuesOf(name: string): Json[] {
    return this.#fields.get(name)?.values ?? [];
  }

  #itemsOf(name: string): Json[] {
    return this.#valuesOf(name).flat().filter(isSet);
  }

  #combined(name: string): Json {
    if (name === "tool_calls") return this.#toolCalls();
    if (name === "reply" && this.#streamed) return messagesOf(this.#valuesOf(name).filter(isSet));
    if (name === "reply" || LISTS.includes(name)) return this.#itemsOf(name);
    const values = name === "output" ? this.#valuesOf(name).filter(isSet) : this.#itemsOf(name);
    if (name === "end" && values.includes(true)) return true;
    if (MAPS.includes(name) && values.length > 0 && values.every(isObject)) return Object.assign({}, ...values);
    return values.at(-1) ?? null;
  }

  #toolCalls(): JsonObject[] {
    const side = (name: string) => ({ items: this.#itemsOf(name), selector: this.#fields.get(name)?.selector ?? {} });
    return joinToolCalls(side("tool_calls"), side("tool_results"), (part) => this.#fault(`\`response.${part}\``));
  }

  #mismatch(name: string): Fault {
    const { path = "$", event, when } = this.#fields.get(name)?.selector ?? {};
    const where = [path, event && `event ${event}`, when && `when ${JSON.stringify(when)}`].filter(Boolean).join(", ");
    return this.#fault(`\`response.${name}\` (${where})`);
  }

  #fault(setting: string): Fault {
    const shapes = [...this.#shapes].join("; ");
    const seen = this.#streamed ? `The events' shapes: ${shapes}` : `The body's shape: ${shapes}`;
    return new Fault("agent_connection", `${this.#who} sent nothing that ${setting} matches. ${seen}`);
  }
}

const isSet = (value: Json) => value !== null;
const isId = (value: Json) => value !== null && value !== "" && !Array.isArray(value);
const isText = (value: Json) => typeof value === "string";
const isUnnamed = ({ event }: Piece) => event === undefined || event === "message";

/** A stream's texts run on in one message, and a list holds whole messages. */
function messagesOf(values: Json[]): Json[] {
  const messages: Json[] = [];
  values.forEach((value, index) => {
    if (isText(value) && typeof values[index - 1] === "string") messages.push(`${messages.pop()}${value}`);
    else messages.push(...[value].flat());
  });
  return messages;
}
