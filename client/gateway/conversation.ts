import {
  type CloseTurnResponse,
  type ModelCall,
  type ModelToolCall,
  type OpenTurnRequest,
  type ToolCallsRequest,
  type ToolResult,
  type TurnProblem,
  toolCallsResponse,
} from "../../core/net/gateway-protocol.ts";
import { tryParseJson } from "../../core/util/json.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Endpoint } from "../api.ts";
import type { Message, ModelAnswer } from "./apis/model-api.ts";
import type { ReadRequest } from "./exchange.ts";
import type { TurnHistory } from "./history.ts";
import { InputLog } from "./input-log.ts";
import { GatewayReuse } from "./reuse.ts";

/** The engine's API, at which a trial answers tool calls. */
export type EngineApi = Pick<Endpoint, "url" | "fetch">;

const CALLS_PATH = /^(\/[\w-]+)+$/;

/** All that the gateway knows of one trial's conversation. */
export class Conversation {
  readonly trial: string;
  readonly inputs = new InputLog();
  /** Set if it is recorded or replayed. */
  readonly reuse: GatewayReuse | undefined;
  readonly turns: TurnHistory[] = [];
  /** By the id of an answer that the agent got only the start of: the id of the answer that finished it. */
  readonly finishedAs = new Map<string, string>();
  /** The ids of the answers and calls that the agent was given. */
  readonly ids = new Set<string>();
  readonly traceIds = new Set<string>();
  /** Its model requests that are under way. */
  readonly requests = new Set<Promise<void>>();
  /** Aborts when the trial has stopped waiting for the agent. */
  readonly abandoned = new AbortController();
  /** Why the present turn proves nothing, whatever else happens in it. */
  problem: TurnProblem | undefined;
  /** The provider's failure on the latest model call. The agent may yet recover from it. */
  lastFailure: TurnProblem | undefined;
  /** Set from the agent's answer until the next turn, on the clock of `performance.now()`. */
  answeredAt: number | undefined;
  /** How long the present turn may take. */
  timeoutMs = Number.POSITIVE_INFINITY;
  readonly #engine: EngineApi;
  readonly #callsPath: string;
  #turnNumber: number | undefined;
  #modelCalls: ModelCall[] = [];
  /** The real calls whose results have not been seen. */
  #running: { id: string; key: number; arguments: string }[] = [];
  #results: CloseTurnResponse["results"] = [];
  #callCount = 0;

  constructor({ trial, conversation, callsPath, reuse }: OpenTurnRequest, engine: EngineApi) {
    if (!CALLS_PATH.test(callsPath)) throw new Error("the engine named an invalid path for tool calls");
    this.trial = trial;
    this.reuse = reuse && new GatewayReuse(conversation, reuse);
    this.#callsPath = callsPath;
    this.#engine = engine;
  }

  get latestTurn(): TurnHistory | undefined {
    return this.turns.at(-1);
  }

  /** A turn is opened again when it is retried, and for each step of an agent that leaves tools to its client. */
  beginTurn({ turn, message, traceId, timeoutMs }: OpenTurnRequest): void {
    if (turn !== this.#turnNumber) this.turns.push({ message: message.trim(), userTexts: new Set(), hidden: [] });
    this.#turnNumber = turn;
    this.timeoutMs = timeoutMs;
    this.answeredAt = undefined;
    this.traceIds.add(traceId);
  }

  /** Whether a real tool that is still running, which may be a sub-agent, was given these words. */
  isRunningTask(words: string): boolean {
    const written = JSON.stringify(words).slice(1, -1);
    return this.#running.some((call) => JSON.stringify(tryParseJson(call.arguments) ?? "").includes(written));
  }

  /** `startMs` is on the clock of `performance.now()`. */
  addModelCall(call: ModelCall): void {
    this.#modelCalls.push(call);
  }

  /** Notes what a request tells the model that the agent's real tools returned. */
  readResults(messages: Message[], secrets: Secrets): void {
    const sinceAnswer = messages.slice(messages.findLastIndex(({ calls }) => calls.length > 0) + 1);
    for (const { id, ...result } of sinceAnswer.flatMap(({ results }) => results)) {
      const index = this.#running.findIndex((call) => call.id === id);
      const [call] = index < 0 ? [] : this.#running.splice(index, 1);
      if (call) this.#results.push({ key: call.key, ...secrets.redact(result) });
    }
  }

  /**
   * Asks the trial about an answer's tool calls. Gives a result for each of `answer.calls`, or null if the agent is to
   * run it. Gives nothing if the conversation is over.
   */
  async resolveCalls(answer: ModelAnswer, { model: request, secrets, signal, receivedAt }: ReadRequest) {
    const isAfterAnswer = this.answeredAt !== undefined && receivedAt < this.answeredAt;
    const hosted = answer.hostedCalls.map(({ name, arguments: args, result }): ModelToolCall => {
      return { key: this.#callCount++, name, arguments: args, hostedResult: result };
    });
    const waiting = answer.calls.map(({ name, arguments: args }): ModelToolCall => {
      const tool = request.tools.find((declared) => declared.name === name);
      const isUndeclared = request.listsAllTools && !tool;
      return {
        key: this.#callCount++,
        name,
        arguments: args,
        description: tool?.description,
        isUndeclared,
        isAfterAnswer,
      };
    });
    const asked = { calls: secrets.redact([...hosted, ...waiting]), declared: request.tools.map(({ name }) => name) };
    const results = (await this.#askTrial(asked, signal))?.slice(hosted.length);
    for (const [index, { key, arguments: args }] of waiting.entries())
      if (results?.[index] === null) this.#running.push({ id: answer.calls[index]?.id ?? "", key, arguments: args });
    return results;
  }

  /** Hands over what has been seen since the last turn closed. */
  takeReport(openedAt: number): CloseTurnResponse {
    const problem = this.problem ?? this.lastFailure;
    this.problem = this.lastFailure = undefined;
    this.#running = [];
    const modelCalls = this.#modelCalls
      .splice(0)
      .sort((a, b) => a.startMs - b.startMs)
      .map((call) => ({ ...call, startMs: Math.round(call.startMs - openedAt) }));
    const reuse = this.reuse?.takeReport();
    return { modelCalls, inputs: this.inputs.take(), results: this.#results.splice(0), reuse, problem };
  }

  async #askTrial(request: ToolCallsRequest, signal: AbortSignal): Promise<(ToolResult | null)[] | undefined> {
    const response = await this.#engine.fetch(this.#engine.url + this.#callsPath, {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(request),
      signal,
    });
    const text = await response.text();
    if (response.status === 404) return undefined;
    if (!response.ok) throw new Error(`the engine answered HTTP ${response.status}: ${text}`);
    const { results } = toolCallsResponse.parse(JSON.parse(text));
    if (results.length !== request.calls.length) throw new Error("the engine did not answer every call");
    return results;
  }
}
