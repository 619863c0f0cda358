import * as z from "zod";
import { Fault } from "../../types/fault.ts";
import type { ReportedCall } from "../../types/messages.ts";
import { capability } from "../../types/trial.ts";
import { isObject, type Json } from "../../util/json.ts";
import type { Reply } from "../agent-type.ts";
import { isSessionName } from "../session.ts";
import { shapeOf } from "../shape.ts";
import { answerFields } from "./fields.ts";
import { Field, type Standing, standing } from "./mapped-field.ts";
import { type Piece, type ResponseMapping, type Selector, selectorOf, sessionSelectors } from "./mapping.ts";
import { readReply } from "./reply.ts";
import { joinToolCalls } from "./tools.ts";

const LISTS = ["buttons", "cards", "sources", "guardrails"];
const MAPS = ["variables", "scores", "usage"];
const MOST_SHAPES = 8;

const ARGUMENTS = "tool_calls.arguments";

/** Where each mapping stood after the last answer. */
const memorySchema = z.record(z.string(), standing).catch({});

export type Reading = { response?: ResponseMapping; reports?: string[] };

/** Gathers the fields of the default contract from a body or a stream's events, by the agent's `response`. */
export class MappedAnswer {
  readonly #fields = new Map<string, Field>();
  readonly #shapes = new Set<string>();
  readonly #who: string;
  readonly #streamed: boolean;
  readonly #before: Record<string, Standing>;

  constructor(config: Reading, memory: Json | undefined, who: string, streamed: boolean) {
    this.#who = who;
    this.#streamed = streamed;
    this.#before = memorySchema.parse(memory);
    const add = (name: string, selector: Selector, isMapped: boolean) =>
      this.#fields.set(name, new Field(name, selector, isMapped, this.#before[name]));
    const { session, done: _, ...mapped } = config.response ?? {};
    // Another format may use our names for other things, so they count only where the config vouches for them.
    const usual = mapped.reply || mapped.output ? (config.reports ?? []) : Object.keys(answerFields.shape);
    for (const name of usual) add(name, { path: `$.${name}` }, false);
    for (const [name, mapping] of Object.entries({ ...mapped, ...sessionSelectors(session) })) {
      if (mapping) add(name, selectorOf<Selector>(mapping), true);
    }
  }

  /** Gives the words that the piece adds, and whether it tells of a tool call. */
  take(piece: Piece): { words: string; isOfTool: boolean } {
    const shape = shapeOf(piece.value);
    if (this.#shapes.size < MOST_SHAPES) this.#shapes.add(piece.event ? `${piece.event}: ${shape}` : shape);
    const added = new Map([...this.#fields].map(([name, field]) => [name, field.take(piece).flat()]));
    return {
      words: added.get("reply")?.filter(isText).join("") ?? "",
      isOfTool: ["tool_calls", "tool_results"].some((name) => added.get(name)?.some(isSet)),
    };
  }

  finish(): Reply {
    const fields = [...this.#fields.values()];
    const matched = fields.filter(({ values }) => values.length > 0).map(({ name }) => name);
    const absent = fields.filter((field) => field.isMapped && field.standing !== "found" && field.standing !== "empty");
    const main = this.#fields.has("reply") ? "reply" : "output";
    for (const { name, selector } of absent) {
      if ((name === main || isSessionName(name)) && !selector.optional) throw this.#mismatch(name);
    }
    if (matched.every(isSessionName)) throw this.#mismatch(main);

    const reply = this.#read(matched.filter((name) => !isSessionName(name) && name !== "tool_results"));
    const standings = { ...this.#before, ...Object.fromEntries(fields.map((field) => [field.name, field.standing])) };
    const unmatched = absent.map(({ name }) => this.#mismatch(name).message);
    const calls = this.#toolCalls();
    if (calls.some((call) => call.arguments !== undefined)) standings[ARGUMENTS] = "found";
    else if (calls.length > 0) standings[ARGUMENTS] ??= "missed";
    const argumentsPath = this.#fields.get("tool_calls")?.selector.arguments;
    if (argumentsPath && standings[ARGUMENTS] === "missed")
      unmatched.push(this.#fault(`\`response.${ARGUMENTS}\` (${argumentsPath})`).message);
    // An answer may well have no calls, but tokens that a filter did not find were spent all the same.
    const hasNone = (name: string) =>
      standings[name] === "empty" || (standings[name] === "filtered" && name !== "usage");
    const isProven = standings[ARGUMENTS] === "found";
    return {
      ...reply,
      reportedCalls: reply.reportedCalls?.map((call, at) => (isProven ? call : { ...call, unread: calls[at]?.unread })),
      capabilities: reply.capabilities?.filter((name) => standings[name] === "found"),
      presumedCapabilities: capability.options.filter(hasNone),
      session: Object.fromEntries(matched.filter(isSessionName).map((name) => [name, this.#combined(name)])),
      unmatchedMappings: unmatched,
      memory: standings,
    };
  }

  /** For an answer that broke off. Calls that cannot be read are left out, since the break is the finding. */
  callsSoFar(): ReportedCall[] {
    try {
      return this.#read(["tool_calls"]).reportedCalls ?? [];
    } catch (error) {
      if (error instanceof Fault) return [];
      throw error;
    }
  }

  #read(names: string[]): Reply {
    const body = Object.fromEntries(names.map((name) => [name, this.#combined(name)]));
    return readReply(body, this.#who, (name, problem) => {
      if (!this.#fields.get(name)?.isMapped)
        return new Fault("agent", `${this.#who} answered with ${problem}. ${this.#seen()}`);
      const found = `What ${this.#setting(name)} finds in its answer makes ${problem}`;
      return new Fault("agent_connection", `${this.#who} could not be read. ${found}. ${this.#seen()}`);
    });
  }

  #valuesOf(name: string): Json[] {
    return this.#fields.get(name)?.values ?? [];
  }

  #itemsOf(name: string): Json[] {
    return this.#valuesOf(name).flat().filter(isSet);
  }

  #combined(name: string): Json {
    if (name === "tool_calls") return this.#toolCalls().map(({ unread: _, ...call }) => call);
    if (name === "reply" && this.#streamed) return messagesOf(this.#valuesOf(name).filter(isSet));
    if (name === "reply" || LISTS.includes(name)) return this.#itemsOf(name);
    const values = name === "output" ? this.#valuesOf(name).filter(isSet) : this.#itemsOf(name);
    if (name === "end" && values.includes(true)) return true;
    if (MAPS.includes(name) && values.length > 0 && values.every(isObject)) return Object.assign({}, ...values);
    return values.at(-1) ?? null;
  }

  #toolCalls() {
    const side = (name: string) => ({ items: this.#itemsOf(name), selector: this.#fields.get(name)?.selector ?? {} });
    return joinToolCalls(side("tool_calls"), side("tool_results"), (part) => this.#fault(`\`response.${part}\``));
  }

  #setting(name: string): string {
    const { path = "$", event, when } = this.#fields.get(name)?.selector ?? {};
    const where = [path, event && `event ${event}`, when && `when ${JSON.stringify(when)}`].filter(Boolean).join(", ");
    return `\`response.${name}\` (${where})`;
  }

  #mismatch(name: string): Fault {
    return this.#fault(this.#setting(name));
  }

  #fault(setting: string): Fault {
    return new Fault("agent_connection", `${this.#who} sent nothing that ${setting} matches. ${this.#seen()}`);
  }

  #seen(): string {
    const shapes = [...this.#shapes].join("; ");
    return this.#streamed ? `The events' shapes: ${shapes}` : `The body's shape: ${shapes}`;
  }
}

const isSet = (value: Json) => value !== null;
const isText = (value: Json) => typeof value === "string";

/** A stream's texts run on in one message, and a list holds whole messages. */
function messagesOf(values: Json[]): Json[] {
  const messages: Json[] = [];
  values.forEach((value, index) => {
    if (isText(value) && typeof values[index - 1] === "string") messages.push(`${messages.pop()}${value}`);
    else messages.push(...[value].flat());
  });
  return messages;
}
