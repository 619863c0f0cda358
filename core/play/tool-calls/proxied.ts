import picomatch from "picomatch/posix.js";
import { isTypoOf } from "../../grade/misspelt-tools.ts";
import type { CloseTurnResponse, ModelToolCall, ToolCallsRequest, ToolResult } from "../../net/gateway-protocol.ts";
import { handoffTarget, isOnlyHandoff } from "../../tools/handoffs.ts";
import { EVERY_TOOL } from "../../tools/mock.ts";
import { Fault } from "../../types/fault.ts";
import type { SeenCall } from "../../types/messages.ts";
import { asList, asText, isObject, own, tryParseJson } from "../../util/json.ts";
import { agentOf, currentTurn, type Trial } from "../state.ts";
import { mergeCalls, requireMocksReached } from "./merge.ts";
import { signalOf } from "./record.ts";
import type { ServedTools } from "./served.ts";

/** How frameworks tell the model that a tool threw, where the API has no field for it. */
const ERROR_TEXT = /^\s*(error\b|an error occurred\b)/i;

/** A call of the model's, in the order in which it was made. */
interface ModelCallRecord {
  key: number;
  call: SeenCall;
  /** A call that Tableread answers is recorded by its mock, and is not merged until then. */
  isAwaitingMock: boolean;
  isAfterAnswer?: boolean;
}

/** Decides what becomes of each tool call that the gateway sees the model make, and records it. */
export class ProxiedCalls {
  readonly #trial: Trial;
  readonly #tools: ServedTools;
  #turn = { number: -1, calls: [] as ModelCallRecord[] };
  /** The calls that the agent or the provider ran. */
  readonly #realCalls: SeenCall[] = [];
  /** The tools that the model has been offered. */
  readonly #declared = new Set<string>();
  #misspelt: { written: string; meant: string } | undefined;

  constructor(trial: Trial, tools: ServedTools) {
    this.#trial = trial;
    this.#tools = tools;
  }

  /**
   * Takes the calls of one answer of the model. Gives a result for each, or null if the agent is to run it. It gives
   * nothing if the conversation is over.
   */
  async answer({ calls, declared }: ToolCallsRequest): Promise<(ToolResult | null)[] | undefined> {
    // The real tools of earlier answers have run by now, and a mock's `after` may name one.
    this.#merge();
    for (const name of declared) this.#declared.add(this.#tools.nameOf(name));
    let isSameStep = false;
    const answers = calls.map(async (made) => {
      const { call, invalid } = this.#read(made);
      const misspelt = made.isUndeclared ? undefined : this.#misspeltMockOf(call.name);
      if (misspelt) this.#misspelt ??= { written: misspelt, meant: call.name };
      const isReal =
        made.hostedResult !== undefined || (!made.isUndeclared && !misspelt && this.#mayRun(call, made.description));
      const record = { key: made.key, call, isAwaitingMock: !isReal, isAfterAnswer: made.isAfterAnswer };
      this.#turn.calls.push(record);
      if (isReal) return null;
      const options = { invalid, isSameStep, gateway: true } as const;
      isSameStep = true;
      const answer = await this.#tools.call(call.name, call.arguments, options);
      record.isAwaitingMock = "error" in answer && answer.kind === "over";
      if ("result" in answer) return { text: asText(answer.result) };
      call.handoff = undefined;
      return { text: JSON.stringify({ error: answer.error }), isError: true };
    });
    const results = await Promise.all(answers);
    return this.#tools.isOpen ? results : undefined;
  }

  /** Records the turn's real calls with their results. Throws if one of them has a mock, or a mock is misspelt. */
  async finishTurn(results: CloseTurnResponse["results"]): Promise<void> {
    await this.#tools.settle();
    for (const { key, ...result } of results) {
      const record = this.#turn.calls.find((candidate) => candidate.key === key);
      if (record) Object.assign(record.call, outcomeOf(result));
    }
    this.#merge();
    // A result that came back shows that the agent did act on the call.
    const doubtful = this.#turn.calls.filter(
      ({ key, isAfterAnswer }) => isAfterAnswer && !results.some((result) => result.key === key),
    );
    const turn = this.#trial.state.turns.at(-1);
    if (turn && doubtful.length > 0) turn.late_calls = doubtful.map(({ call }) => call.name);
    requireMocksReached(this.#trial, this.#realCalls.splice(0), "The model's provider ran");
    if (!this.#misspelt) return;
    const { written, meant } = this.#misspelt;
    const advice = `If ${written} is another tool, give ${meant} a mock too.`;
    throw new Fault(
      "mock",
      `The scenario mocks ${written}, which the agent does not have. Did you mean ${meant}? ${advice}`,
    );
  }

  #merge(): void {
    const number = currentTurn(this.#trial.state);
    if (this.#turn.number !== number) this.#turn = { number, calls: [] };
    const calls = this.#turn.calls.filter(({ isAwaitingMock }) => !isAwaitingMock).map(({ call }) => call);
    this.#realCalls.push(...mergeCalls(this.#trial, "proxied", calls));
  }

  #read(made: ModelToolCall): { call: SeenCall; invalid?: string } {
    const parsed = made.arguments.trim() === "" ? {} : tryParseJson(made.arguments);
    const args = parsed ?? made.arguments;
    const call = {
      name: this.#tools.nameOf(made.name),
      arguments: args,
      handoff: handoffTarget(made.name, args),
      ...(made.hostedResult && outcomeOf(made.hostedResult)),
    };
    if (made.isUndeclared) return { call, invalid: `there is no tool ${made.name}` };
    return isObject(parsed) ? { call } : { call, invalid: `The arguments are not a JSON object: ${made.arguments}` };
  }

  /** The mock that seems to be meant for a tool which has none. With it, the real tool would run unnoticed. */
  #misspeltMockOf(name: string): string | undefined {
    const { mocks } = this.#trial.scenario;
    if (own(mocks, name)) return undefined;
    return Object.keys(mocks).find((mocked) => !this.#declared.has(mocked) && isTypoOf(mocked, name));
  }

  /** A tool's own mock comes first, then a handoff, then the mock for every tool, and `real_tools` last. */
  #mayRun({ name, arguments: args, handoff }: SeenCall, description: string | undefined): boolean {
    const { mocks } = this.#trial.scenario;
    if (own(mocks, name)) return false;
    if ((handoff !== undefined && isOnlyHandoff(args, description)) || signalOf(this.#trial, name)?.handoff)
      return true;
    return !own(mocks, EVERY_TOOL) && isListed(name, asList(agentOf(this.#trial).config.real_tools));
  }
}

/** Whether a name matches one of the patterns, and none of those that start with `!`. */
function isListed(name: string, patterns: string[]): boolean {
  const matches = (pattern: string) => picomatch.isMatch(name, pattern, { bash: true, dot: true, nonegate: true });
  const excluded = patterns.filter((pattern) => /^!./.test(pattern)).map((pattern) => pattern.slice(1));
  return patterns.some(matches) && !excluded.some(matches);
}

function outcomeOf({ text, isError }: ToolResult): Pick<SeenCall, "result" | "error"> {
  const result = tryParseJson(text) ?? text;
  const error = isObject(result) && Object.keys(result).length === 1 && result.error;
  if (error) return { error: asText(error) };
  return isError || ERROR_TEXT.test(text) ? { error: text } : { result };
}
