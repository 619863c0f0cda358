import * as z from "zod";
import { readTokens, sumTokens } from "../../llm/token-counts.ts";
import { Fault } from "../../types/fault.ts";
import type { ReportedCall } from "../../types/messages.ts";
import { capability } from "../../types/trial.ts";
import { isObject, type Json, parseKeepingIds } from "../../util/json.ts";
import { hasWildcard, whyNoMatch } from "../../util/json-path.ts";
import type { AgentReply } from "../agent-type.ts";
import { shapeOf, unreadableAnswer } from "../response.ts";
import { isSessionName } from "../session.ts";
import { DEFAULT_FIELD_NAMES, parseDefaultFormat } from "./default-format.ts";
import {
  appliesTo,
  type Payload,
  type ResponseMapping,
  type Selector,
  selectorOf,
  selectValues,
  sessionSelectors,
  type ToolSelector,
} from "./mapping.ts";
import { calledNamesIn, misspellingIn, wordsIn } from "./overlooked-calls.ts";
import { streamedTokens, type UsageEvent } from "./streamed-usage.ts";
import { assembleToolCalls } from "./tool-calls.ts";

const LIST_FIELDS = ["buttons", "cards", "sources", "guardrails", "usage"];
const MAP_FIELDS = ["variables", "scores"];
const ARGUMENTS_FIELD = "tool_calls.arguments";
const MAX_SHAPES_SHOWN = 8;

/**
 * How well a selector has matched in this conversation. A later status in this list overrides an earlier one. For
 * `$.steps[*].tool`, `{ steps: [] }` is `empty`, which suggests that there were no tool calls. If steps then arrive that
 * have no `tool`, it becomes `missed`: the path is probably wrong.
 */
const matchStatus = z.enum(["unseen", "empty", "filtered", "missed", "found"]);
type MatchStatus = z.infer<typeof matchStatus>;

/** An `http` agent's `memory` is the match status of each field after the last response. */
const memorySchema = z.record(z.string(), matchStatus).catch({});

export type MappingConfig = { response?: ResponseMapping; reports?: string[] };

/** Builds a reply from a body, or from a stream's events, by applying the selectors in the agent's `response`. */
export class MappedResponse {
  readonly #fields = new Map<string, FieldCollector>();
  /** The shapes of the payloads so far, for error messages. */
  readonly #shapes = new Set<string>();
  readonly #who: string;
  readonly #isStream: boolean;
  readonly #earlierStatuses: Record<string, MatchStatus>;
  readonly #reportsCalls: boolean;
  readonly #overlookedCalls: NonNullable<AgentReply["overlookedCalls"]> = [];
  readonly #usage: UsageEvent[] = [];

  constructor(config: MappingConfig, memory: Json | undefined, who: string, kind: "body" | "stream") {
    this.#who = who;
    this.#isStream = kind === "stream";
    this.#reportsCalls = config.reports?.includes("tool_calls") ?? false;
    this.#earlierStatuses = memorySchema.parse(memory);
    const addField = (name: string, selector: Selector, isMapped: boolean) =>
      this.#fields.set(name, new FieldCollector(name, selector, isMapped, this.#earlierStatuses[name]));
    const { session, done: _, ...mapped } = config.response ?? {};
    // A custom format may use our field names for other things, so there only those listed in `reports` are read.
    const defaults = mapped.reply || mapped.output ? (config.reports ?? []) : DEFAULT_FIELD_NAMES;
    for (const name of defaults) addField(name, { path: `$.${name}` }, false);
    for (const [name, mapping] of Object.entries({ ...mapped, ...sessionSelectors(session) })) {
      if (mapping) addField(name, selectorOf<Selector>(mapping), true);
    }
  }

  /** Reads one payload. Returns the reply text in it, and whether it has a tool call or a tool result. */
  add(payload: Payload): { text: string; hasToolCall: boolean } {
    const shape = shapeOf(payload.value);
    const kind = payload.event ? `${payload.event}: ${shape}` : shape;
    if (this.#shapes.size < MAX_SHAPES_SHOWN) this.#shapes.add(kind);
    const added = new Map([...this.#fields].map(([name, field]) => [name, field.add(payload).flat()]));
    this.#lookForOverlookedCalls(payload);
    const text = added.get("reply")?.filter(isText).join("") ?? "";
    const tokens = sumTokens(added.get("usage")?.map(readTokens) ?? []);
    if (tokens) this.#usage.push({ tokens, kind, hasText: text !== "" });
    return {
      text,
      hasToolCall: ["tool_calls", "tool_results"].some((name) => added.get(name)?.some(isNotNull)),
    };
  }

  /** Throws if a required selector has never matched, or if nothing but session values matched in this response. */
  toReply(): AgentReply {
    const fields = [...this.#fields.values()];
    const matched = fields.filter(({ values }) => values.length > 0).map(({ name }) => name);
    const neverMatched = fields.filter(({ isMapped, status }) => isMapped && status !== "found" && status !== "empty");
    const main = this.#fields.has("reply") ? "reply" : "output";
    for (const { name, selector } of neverMatched) {
      if ((name === main || isSessionName(name)) && !selector.optional) throw this.#noMatch(this.#showSetting(name));
    }
    if (matched.every(isSessionName)) throw this.#noMatch(this.#showSetting(main));

    const reply = this.#parseFields(matched.filter((name) => !isSessionName(name) && name !== "tool_results"));
    const statuses = {
      ...this.#earlierStatuses,
      ...Object.fromEntries(fields.map(({ name, status }) => [name, status])),
    };
    const unmatched = neverMatched.map(({ name }) => this.#showSetting(name));
    const calls = this.#toolCalls();
    if (calls.some((call) => call.arguments !== undefined)) statuses[ARGUMENTS_FIELD] = "found";
    else if (calls.length > 0) statuses[ARGUMENTS_FIELD] ??= "missed";
    const argumentsPath = this.#fields.get("tool_calls")?.selector.arguments;
    if (argumentsPath && statuses[ARGUMENTS_FIELD] === "missed")
      unmatched.push(`\`response.${ARGUMENTS_FIELD}\` (${argumentsPath})`);
    // A filter that matches nothing may mean that there were no tool calls. It cannot mean that no tokens were spent.
    const seemsEmpty = (name: string) =>
      statuses[name] === "empty" || (statuses[name] === "filtered" && name !== "usage");
    const foundArguments = statuses[ARGUMENTS_FIELD] === "found";
    return {
      ...reply,
      tokens: streamedTokens(this.#usage),
      reportedCalls: reply.reportedCalls?.map((call, index) =>
        foundArguments ? call : { ...call, unread: calls[index]?.unread },
      ),
      capabilities: reply.capabilities?.filter((name) => statuses[name] === "found"),
      presumedCapabilities: capability.options.filter(seemsEmpty),
      session: Object.fromEntries(matched.filter(isSessionName).map((name) => [name, this.#combinedValue(name)])),
      unmatchedMappings: unmatched.map((setting) => this.#noMatch(setting).message),
      overlookedCalls: statuses.tool_calls === "found" ? undefined : this.#overlookedCalls,
      memory: statuses,
    };
  }

  /** The tool calls of a response that failed partway. Unreadable calls are left out, so as not to hide that failure. */
  toolCallsSoFar(): ReportedCall[] {
    try {
      return this.#parseFields(["tool_calls"]).reportedCalls ?? [];
    } catch (error) {
      if (error instanceof Fault) return [];
      throw error;
    }
  }

  /** While `tool_calls` has found nothing, keeps the names of any calls that it seems to miss in a payload. */
  #lookForOverlookedCalls(payload: Payload): void {
    const field = this.#fields.get("tool_calls");
    if (!field || field.status === "found") return;
    const setting = this.#showSetting("tool_calls");
    const typo = misspellingIn(field.selector, payload);
    if (typo) {
      const cause = `${setting} has "${typo.written}" where the answer has "${typo.meant}".`;
      this.#overlookedCalls.push({ names: wordsIn(payload.value), cause, isMisspelt: true });
    }
    // With `reports`, the user says that a path which fits the answer leaves out the rest on purpose.
    const isConfirmed = this.#reportsCalls && (field.status === "empty" || field.status === "filtered");
    const names = field.isMapped && !isConfirmed ? calledNamesIn(payload.value, payload.event) : [];
    if (names.length === 0) return;
    const advice = this.#reportsCalls ? "" : " If the path is right, list `tool_calls` under `reports`.";
    const cause = `${setting} does not match what looks like a call in ${shapeOf(payload.value)}.${advice}`;
    this.#overlookedCalls.push({ names, cause });
  }

  /** Puts the named fields together as a body in the default format, and parses that. */
  #parseFields(names: string[]): AgentReply {
    const body = Object.fromEntries(names.map((name) => [name, this.#combinedValue(name)]));
    return parseDefaultFormat(body, this.#who, (name, problem) => {
      if (!this.#fields.get(name)?.isMapped)
        return new Fault("agent", `${this.#who} answered with ${problem}. ${this.#showShapes()}`);
      const cause = `The value that ${this.#showSetting(name)} selects is ${problem}`;
      return unreadableAnswer(`${this.#who} could not be read. ${cause}. ${this.#showShapes()}`);
    });
  }

  #valuesOf(name: string): Json[] {
    return this.#fields.get(name)?.values ?? [];
  }

  #itemsOf(name: string): Json[] {
    return this.#valuesOf(name).flat().filter(isNotNull);
  }

  /** Combines all of a field's matches: lists are concatenated, maps are merged, and otherwise the last one wins. */
  #combinedValue(name: string): Json {
    if (name === "tool_calls") return this.#toolCalls().map(({ unread: _, ...call }) => call);
    if (name === "reply" && this.#isStream) return joinStreamedText(this.#valuesOf(name).filter(isNotNull));
    if (name === "reply" || LIST_FIELDS.includes(name)) return this.#itemsOf(name);
    const values = name === "output" ? this.#valuesOf(name).filter(isNotNull) : this.#itemsOf(name);
    if (name === "end" && values.includes(true)) return true;
    if (MAP_FIELDS.includes(name) && values.length > 0 && values.every(isObject)) return Object.assign({}, ...values);
    return values.at(-1) ?? null;
  }

  #toolCalls() {
    const matches = (name: string) => ({
      items: this.#itemsOf(name),
      selector: this.#fields.get(name)?.selector ?? {},
    });
    const noMatch = (key: string) => this.#noMatch(`\`response.${key}\``);
    return assembleToolCalls(matches("tool_calls"), matches("tool_results"), noMatch);
  }

  #noMatch(setting: string): Fault {
    return unreadableAnswer(`${this.#who} sent nothing that ${setting} matches. ${this.#showShapes()}`);
  }

  #showSetting(name: string): string {
    const { path = "$", event, when } = this.#fields.get(name)?.selector ?? {};
    const where = [path, event && `event ${event}`, when && `when ${JSON.stringify(when)}`].filter(Boolean).join(", ");
    return `\`response.${name}\` (${where})`;
  }

  #showShapes(): string {
    const shapes = [...this.#shapes].join("; ");
    return this.#isStream ? `The events' shapes: ${shapes}` : `The body's shape: ${shapes}`;
  }
}

/** Collects the values that one field's selector finds in one response. */
class FieldCollector {
  readonly name: string;
  readonly selector: ToolSelector & { optional?: boolean };
  /** True if the config maps this field. Otherwise it is read by its name in the default format. */
  readonly isMapped: boolean;
  readonly values: Json[] = [];
  /** Covers the whole conversation, including this response. */
  status: MatchStatus;

  constructor(name: string, selector: FieldCollector["selector"], isMapped: boolean, status: MatchStatus = "unseen") {
    this.name = name;
    this.selector = selector;
    this.isMapped = isMapped;
    this.status = status;
  }

  /** Reads one payload, and returns the values that it added. */
  add(payload: Payload): Json[] {
    if (!this.#appliesTo(payload)) return [];
    const found = this.#select(payload);
    const status = found.length > 0 ? "found" : (whyNoMatch(payload.value, this.selector.path ?? "$") ?? "unseen");
    if (matchStatus.options.indexOf(status) > matchStatus.options.indexOf(this.status)) this.status = status;
    const added = status === "empty" && !isSessionName(this.name) ? [[]] : found;
    for (const value of added) this.values.push(value);
    return added;
  }

  #appliesTo(payload: Payload): boolean {
    const { event, path, when } = this.selector;
    // A selector that only names an event would match every body. A whole body can be the reply or the output, but it
    // must not be taken for a handoff or a tool call.
    const onlyNamesEvent = event !== undefined && path === undefined && when === undefined;
    if (onlyNamesEvent && payload.event === undefined) return this.name === "reply" || this.name === "output";
    return appliesTo(this.selector, payload);
  }

  #select(payload: Payload): Json[] {
    const { name, selector } = this;
    const isUnnamed = payload.event === undefined || payload.event === "message";
    if (name === "reply" && !this.isMapped && typeof payload.value === "string" && isUnnamed) return [payload.value];
    if ((name === "end" || name === "handoff") && selector.path === undefined) return [true];
    if (isSessionName(name)) {
      const value = payload.json === undefined ? payload.value : parseKeepingIds(payload.json);
      return selectValues({ value }, { path: selector.path }).filter(isSessionValue);
    }
    const found = selectValues(payload, selector);
    if (name !== "output" || found.length === 0) return found;
    return found.length > 1 || hasWildcard(selector.path ?? "$") ? [found] : found;
  }
}

const isNotNull = (value: Json) => value !== null;
const isText = (value: Json) => typeof value === "string";
const isSessionValue = (value: Json) => value !== null && value !== "" && !Array.isArray(value);

/** Joins consecutive strings into one message. Each item of a list is a message of its own. */
function joinStreamedText(values: Json[]): Json[] {
  const messages: Json[] = [];
  values.forEach((value, index) => {
    if (isText(value) && typeof values[index - 1] === "string") messages.push(`${messages.pop()}${value}`);
    else messages.push(...[value].flat());
  });
  return messages;
}
