import type { ServerResponse } from "node:http";
import * as z from "zod";
import { IncompleteAnswer } from "../../core/llm/apis/model-api.ts";
import type { ModelCall, ToolResult } from "../../core/net/gateway-protocol.ts";
import type { JsonObject } from "../../core/util/json.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Message, ModelAnswer, ModelApi, ModelRequest } from "./apis/model-api.ts";
import type { Conversation } from "./conversation.ts";
import { type AgentRequest, passOn, sendError } from "./forward.ts";
import { type AnsweredRound, restoreHiddenCalls } from "./history.ts";
import { ProviderFailure, type Providers } from "./provider.ts";
import { type Reply, replyTo } from "./reply.ts";
import type { ReusedCall } from "./reuse.ts";
import type { Attribution } from "./turns.ts";

/** How often a request that belongs to no conversation may call tools. A trial has its own `max_tool_steps`. */
const MAX_STRAY_ROUNDS = 3;
const STRAY_RESULT: ToolResult = { text: '{"error":"no tool runs outside a conversation under test"}', isError: true };

/** A request for a model's answer, as the gateway has read it. */
export interface ReadRequest extends AgentRequest {
  api: ModelApi;
  json: JsonObject;
  model: ModelRequest;
  messages: Message[];
  userText: string;
  /** On the clock of `performance.now()`. */
  receivedAt: number;
  /** The request's own keys. */
  secrets: Secrets;
  beforeToolCalls?(signal: AbortSignal): Promise<void>;
}

/** The gateway refuses to go on with a request. The message is for the agent. */
class Refused extends Error {}

/**
 * Answers one model request of the agent's. While the model calls only tools that the trial answers, it asks the model
 * again. Whatever goes wrong, a tool call reaches the agent only if the trial has allowed it.
 */
export class Exchange {
  readonly #request: ReadRequest;
  readonly #to: ServerResponse;
  readonly #providers: Providers;
  /** Unset for a request that belongs to no turn, or to an unknown one. */
  readonly #conversation: Conversation | undefined;
  readonly #payer: Conversation | undefined;
  readonly #voided: Conversation[];
  readonly #rounds: AnsweredRound[] = [];
  #reply: Reply | undefined;
  #isEdited = false;

  constructor(
    request: ReadRequest,
    to: ServerResponse,
    providers: Providers,
    { owner: conversation, payer, voided = [] }: Attribution,
  ) {
    this.#payer = payer;
    this.#voided = voided;
    const signal = payer ? AbortSignal.any([request.signal, payer.abandoned.signal]) : request.signal;
    this.#request = { ...request, signal };
    this.#to = to;
    this.#providers = providers;
    this.#conversation = conversation;
  }

  /** It never throws. */
  async run(): Promise<void> {
    try {
      await this.#askUntilAnswered();
    } catch (error) {
      await this.#fail(error).catch(() => this.#to.destroy());
    }
  }

  async #askUntilAnswered(): Promise<void> {
    const { api, model, messages, userText, secrets, signal } = this.#request;
    signal.throwIfAborted();
    if (model.unsupported) throw this.#unsupported(`a request with ${model.unsupported}`);
    const turn = this.#conversation?.latestTurn;
    turn?.userTexts.add(userText);
    this.#conversation?.readResults(messages, secrets);

    let body = this.#withHiddenCalls();
    for (let number = 0; ; number++) {
      const answer = await this.#ask(body, number);
      const resolved = await this.#resolve(answer);
      const results = answer.calls.flatMap((call, index) => (resolved[index] ? { ...resolved[index], call } : []));
      const goesOn = results.length > 0 && results.length === answer.calls.length;
      const reply = this.#reply as Reply;
      this.#rounds.push({ answer, results });
      if (!goesOn) this.#rememberIds(answer);
      if (!goesOn && (number > 0 || results.length > 0))
        turn?.hidden.push({ api, userText, rounds: this.#rounds, wasStreamed: reply.showsAll });
      await reply.send({ number, isKept: resolved.map((result) => result === null), goesOn, answer });
      if (!goesOn) return;
      body = api.followUp(body, answer, api.resultItems(results));
      this.#isEdited = true;
    }
  }

  #withHiddenCalls(): JsonObject {
    const { api, json, model, messages } = this.#request;
    const items = restoreHiddenCalls(api, model, messages, this.#conversation?.turns ?? []);
    const previous = model.previousId && this.#conversation?.finishedAs.get(model.previousId);
    this.#isEdited = Boolean(items || previous);
    const restored = items ? api.withItems(json, items) : json;
    return (previous && api.withPreviousId?.(restored, previous)) || restored;
  }

  /** Makes one model call, and records it however it ends. */
  async #ask(body: JsonObject, number: number): Promise<ModelAnswer> {
    const request = this.#request;
    const { api, secrets, signal } = request;
    const startMs = performance.now();
    const reused = this.#reusedCall(body, number);
    const record = (outcome: Pick<ModelCall, "tokens" | "isUncounted" | "fault">, answeredBy?: string) => {
      const sent = this.#isEdited ? api.readItems(api.readRequest(body, request.url.pathname).items) : request.messages;
      this.#payer?.addModelCall({
        ...outcome,
        isRecorded: reused?.recorded && true,
        models: [...new Set([request.model.model, answeredBy].flatMap((name) => name || []))],
        startMs,
        durationMs: Math.round(performance.now() - startMs),
        sent: this.#payer.inputs.add(request.model, sent, secrets),
      });
    };
    let response: Response | undefined;
    try {
      response = await (reused?.recorded ?? this.#send(body, number));
      this.#reply ??= replyTo(this.#to, response, request);
      const whole = await this.#reply.read(reused?.copy?.(response) ?? response, number);
      const answer = api.readAnswer(whole, body);
      reused?.finish?.(whole);
      record({ tokens: answer.tokens, isUncounted: !answer.tokens }, answer.model);
      if (this.#conversation) this.#conversation.lastFailure = undefined;
      return answer;
    } catch (cause) {
      if (signal.aborted) this.#noteCancelled(performance.now() - startMs);
      const error = signal.aborted ? new Refused("the call was cancelled") : this.#failureOf(cause);
      record({
        fault: secrets.redact(error.message),
        isUncounted: signal.aborted || (response !== undefined && this.#to.headersSent),
      });
      throw error;
    }
  }

  /** A request that voids replays is not worth a model call. If the recorded answer calls tools, the provider goes on. */
  #reusedCall(body: JsonObject, number: number): ReusedCall | undefined {
    if (this.#conversation) return this.#conversation.reuse?.begin(this.#request, body);
    if (number > 0) return undefined;
    return this.#voided.map(({ reuse }) => reuse?.standIn(this.#request, body)).find(Boolean);
  }

  #send(body: JsonObject, number: number): Promise<Response> {
    const request = this.#request;
    return number === 0
      ? this.#providers.send(request, request.api, body, this.#isEdited)
      : this.#providers.sendWithRetries(request, request.api, body, (failure) => this.#noteFailure(failure));
  }

  /** If the turn now runs out of time, as while the gateway waits to retry, that is the provider's doing. */
  #noteFailure(failure: ProviderFailure): void {
    const { url, secrets } = this.#request;
    if (this.#conversation) this.#conversation.lastFailure = secrets.redact(failure.problem(url, true));
  }

  /** A call that took most of the turn's time and never finished is the provider's failure, whoever gave up on it. */
  #noteCancelled(waitedMs: number): void {
    if (!this.#conversation || waitedMs <= this.#conversation.timeoutMs / 2) return;
    this.#noteFailure(ProviderFailure.broken(`had not finished its answer after ${(waitedMs / 1000).toFixed(1)} s`));
  }

  #failureOf(cause: unknown): Error {
    if (cause instanceof ProviderFailure) return cause;
    if (cause instanceof IncompleteAnswer) return ProviderFailure.broken(cause.message);
    if (cause instanceof z.ZodError) return this.#unsupported(`an answer in this form (${z.prettifyError(cause)})`);
    return ProviderFailure.broken(`broke off its answer: ${cause instanceof Error ? cause.message : cause}`);
  }

  /** For each call its result, or null if the agent is to run it. */
  async #resolve(answer: ModelAnswer): Promise<(ToolResult | null)[]> {
    const [unsupported] = answer.unsupportedCalls;
    if (unsupported !== undefined) throw this.#unsupported(`the model's call of ${unsupported}, so it blocked it`);
    if (answer.calls.length + answer.hostedCalls.length === 0) return [];
    if (!this.#conversation) {
      if (this.#rounds.length >= MAX_STRAY_ROUNDS)
        throw new Refused("the request belongs to no conversation under test");
      return answer.calls.map(() => STRAY_RESULT);
    }
    await this.#request.beforeToolCalls?.(this.#request.signal);
    const results = await this.#conversation.resolveCalls(answer, this.#request);
    if (!results) throw this.#unsupported("tool calls of a conversation that the engine says is over");
    return results;
  }

  #rememberIds({ id, calls }: ModelAnswer): void {
    const conversation = this.#conversation;
    const answerIds = this.#rounds.flatMap(({ answer }) => answer.id ?? []);
    for (const known of [...answerIds, ...calls.map((call) => call.id)]) conversation?.ids.add(known);
    // A stream has the first answer's id, and an agent may go on from that.
    const [first] = answerIds;
    if (first && id && first !== id) conversation?.finishedAs.set(first, id);
  }

  #unsupported(what: string): Refused {
    const message = this.#request.secrets.redact(`The gateway cannot handle ${what}.`);
    if (this.#conversation) this.#conversation.problem ??= { kind: "unsupported", message };
    return new Refused(message);
  }

  async #fail(error: unknown): Promise<void> {
    const { url, secrets, signal } = this.#request;
    const conversation = this.#conversation;
    if (!(error instanceof ProviderFailure)) {
      const message = error instanceof Error ? error.message : String(error);
      const isExpected = error instanceof Refused || signal.aborted;
      // Status 400 keeps the agent's SDK from sending the request again.
      return sendError(this.#to, 400, isExpected ? message : this.#unsupported(`a model call: ${message}`).message);
    }
    const problem = secrets.redact(error.problem(url, this.#isEdited));
    // The mocks have been used by now, so a retry by the agent would not make up for it.
    if (conversation && this.#rounds.length > 0) conversation.problem ??= problem;
    else if (conversation) conversation.lastFailure = problem;
    if (this.#to.writableEnded) return;
    if (error.response && !this.#to.headersSent) await passOn(error.response, this.#to, signal);
    else sendError(this.#to, error.error.status, `the model ${error.message}`);
  }
}
