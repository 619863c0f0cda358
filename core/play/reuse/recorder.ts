import type { Completion, ModelRequest } from "../../llm/apis/model-api.ts";
import type { ModelConfig } from "../../llm/config.ts";
import type { ReuseReport, ReuseRequest } from "../../net/gateway-protocol.ts";
import type { ConversationRecord, ModelExchange } from "../../reuse/record.ts";
import { RequestLog } from "../../reuse/request-log.ts";
import type { RequestPart } from "../../reuse/request-parts.ts";
import type { PartValues } from "../../types/reuse.ts";
import type { Json } from "../../util/json.ts";
import type { CallerLine, CallerRequest } from "../caller/simulator.ts";
import { currentTurn, type Trial } from "../state.ts";
import { heardPartsOf, promptPartsOf, type TrialReuse } from "./trial-reuse.ts";

/** Records the model exchanges of a conversation that is played live. */
export class ConversationRecorder implements TrialReuse {
  readonly #trial: Trial;
  readonly #ignore: string[];
  readonly #log: RequestLog;
  readonly #agent: ModelExchange[] = [];
  readonly #simulator: ModelExchange[] = [];
  readonly #values: PartValues = {};
  /** Streamed answers in one piece. A stream splits a secret into words, where it could not be found. */
  readonly #joinedAnswers: Json[] = [];
  #holdsKey = false;

  constructor(trial: Trial, ignore: string[]) {
    this.#trial = trial;
    this.#ignore = ignore;
    this.#log = new RequestLog(trial.state.conversationId, ignore);
  }

  async askAgentModel(config: ModelConfig, request: ModelRequest, send: () => Promise<Completion>) {
    const sentAt = this.#trial.io.now();
    const completion = await send();
    const ms = this.#trial.io.now() - sentAt;
    const answer = { ...completion, firstOutputAt: (completion.firstOutputAt ?? sentAt + ms) - sentAt };
    this.#agent.push(this.#exchangeOf(promptPartsOf(config, request), answer, ms));
    return completion;
  }

  async askCaller(request: CallerRequest, send: () => Promise<CallerLine | undefined>) {
    const line = await send();
    if (line) this.#simulator.push(this.#exchangeOf(heardPartsOf(request), line, 0));
    return line;
  }

  openTurn(): ReuseRequest {
    return { ignore: this.#ignore };
  }

  closeTurn({ exchanges, values, holdsKey }: ReuseReport): void {
    Object.assign(this.#values, values);
    this.#holdsKey ||= holdsKey;
    for (const { request, answer = null, joined = null, ms = 0 } of exchanges) {
      this.#agent.push({ turn: currentTurn(this.#trial.state), request, answer, ms });
      this.#joinedAnswers.push(joined);
    }
  }

  /**
   * The record, or nothing if an answer holds a secret: it could neither be stored nor be replayed without it.
   * `redact` returns the same value if it holds none.
   */
  finish(redact: <T>(value: T) => T): ConversationRecord | undefined {
    const { state, scenario, seed, rulings = {} } = this.#trial;
    const replayed = { agent: this.#agent, simulator: this.#simulator, rulings };
    const exact = [replayed, this.#joinedAnswers];
    if (this.#holdsKey || redact(exact) !== exact) return undefined;
    return {
      ...{ conversationId: state.conversationId, now: scenario.now, seed },
      ...replayed,
      values: this.#log.masked(redact({ ...this.#values, ...this.#log.takeValues() })),
    };
  }

  #exchangeOf(parts: RequestPart[], answer: object, ms: number): ModelExchange {
    return { turn: currentTurn(this.#trial.state), request: this.#log.add(parts), answer: answer as Json, ms };
  }
}
