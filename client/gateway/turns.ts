import { setTimeout as sleep } from "node:timers/promises";
import type {
  CloseTurnRequest,
  CloseTurnResponse,
  OpenTurnRequest,
  OpenTurnResponse,
  TurnProblem,
} from "../../core/net/gateway-protocol.ts";
import { LIMITS } from "../../core/util/limits.ts";
import {
  type Clues,
  couldBeConfused,
  type Evidence,
  findByWords,
  quotes,
  whyHeldBack,
  worseOf,
} from "./attribution.ts";
import { BypassCheck } from "./bypass-check.ts";
import { Conversation, type EngineApi } from "./conversation.ts";
import { Linger, LONGEST_LINGER_MS } from "./linger.ts";

/** A turn whose trial has not closed it by this long after its timeout is dropped. Its Runner is gone. */
const OVERDUE_MS = 10_000;
const FORGET_AFTER_MS = 30 * 60_000;

const UNATTRIBUTED: TurnProblem = {
  kind: "unattributed",
  message:
    "The gateway could not tell which conversation a model request belonged to, and it does not guess. " +
    "Have the agent forward the `traceparent` or `baggage` header to its model.",
};

export interface Attribution {
  /** Unset if the request belongs to no conversation, or if that is not certain. */
  owner?: Conversation;
  /** Whose usage its tokens join: the owner, or else one of the conversations that it voided, so that totals are whole. */
  payer?: Conversation;
  /** Without an owner: the conversations that it voided. */
  voided?: Conversation[];
}

interface Turn {
  conversation: Conversation;
  message: string;
  traceId: string;
  timeoutMs: number;
  openedAt: number;
  answeredAt?: number;
  requests: number;
  /** The conversations that were given a request which may be this turn's, should it end with none of its own. */
  rivals: Set<Conversation>;
  overdue?: NodeJS.Timeout;
}

interface WaitingTurn {
  turn: Turn;
  /** Conversations that began earlier go first, so that trials finish one after another. */
  rank: number;
  admit(): void;
  drop(reason: unknown): void;
}

/**
 * The turns of one agent process. It learns what evidence the agent's model requests carry, and lets only those turns
 * be in flight together which that evidence can tell apart. A request that it cannot place voids the turns in flight.
 */
export class Turns {
  readonly #engine: EngineApi;
  readonly #bypass: BypassCheck;
  readonly #linger = new Linger();
  /** The least recently used first. */
  readonly #conversations = new Map<string, { conversation: Conversation; rank: number; usedAt: number }>();
  readonly #open = new Map<Conversation, Turn>();
  #waiting: WaitingTurn[] = [];
  #recentlyClosed: Turn[] = [];
  #conversationCount = 0;
  /** The worst evidence that any request has had. Unset until a turn has made one. */
  #evidence: Evidence | undefined;
  #hasFinishedTurn = false;
  #trustsIds = true;
  #overdueMs = OVERDUE_MS;

  constructor(engine: EngineApi, explainBypass: (hasAnswered: boolean) => string) {
    this.#engine = engine;
    this.#bypass = new BypassCheck(explainBypass);
  }

  /** Resolves when the turn may be sent. */
  async open(request: OpenTurnRequest, signal: AbortSignal): Promise<OpenTurnResponse> {
    signal.throwIfAborted();
    const { conversation, rank } = this.#conversationFor(request);
    const { traceId, timeoutMs } = request;
    const message = request.message.trim();
    const turn: Turn = { conversation, message, traceId, timeoutMs, openedAt: 0, requests: 0, rivals: new Set() };
    const admitted = Promise.withResolvers<void>();
    const cancel = () => this.#dropWaiting((waiting) => waiting.turn === turn);
    const admit = () => {
      conversation.beginTurn(request);
      admitted.resolve();
    };
    this.#waiting.push({ turn, rank, admit, drop: admitted.reject });
    this.#waiting.sort((a, b) => a.rank - b.rank);
    this.#admitWaiting();
    const mustWait = !this.#open.has(conversation);
    signal.addEventListener("abort", cancel);
    await admitted.promise.finally(() => signal.removeEventListener("abort", cancel));
    return {
      bypassed: this.#bypass.message,
      heldBack: mustWait && this.#evidence ? whyHeldBack(this.#evidence) : undefined,
    };
  }

  async close({ conversation: id, outcome }: CloseTurnRequest): Promise<CloseTurnResponse> {
    const conversation = this.#conversations.get(id)?.conversation;
    const turn = conversation && this.#open.get(conversation);
    if (!turn || turn.answeredAt !== undefined)
      return { modelCalls: [], inputs: [], results: [], problem: UNATTRIBUTED };
    if (outcome === "abandoned") {
      this.#bypass.noteClosedTurn(turn.message, outcome);
      this.#abandon(turn);
      await Promise.all(conversation.requests);
      return conversation.takeReport(turn.openedAt);
    }
    clearTimeout(turn.overdue);
    turn.answeredAt = conversation.answeredAt = performance.now();
    await this.#untilQuiet(turn);
    if (turn.requests === 0 && turn.rivals.size > 0) this.#distrustEvidence([conversation, ...turn.rivals]);
    this.#bypass.noteClosedTurn(turn.message, outcome);
    this.#hasFinishedTurn ||= turn.requests > 0;
    this.#release(turn);
    if (outcome !== "answered") return conversation.takeReport(turn.openedAt);
    if (this.#bypass.isInDoubt && turn.message !== "") await this.#bypass.decided;
    const { message } = this.#bypass;
    if (message) conversation.problem = { kind: "bypassed", message, endsRun: true };
    return conversation.takeReport(turn.openedAt);
  }

  /** Finds the conversation that a model request belongs to. */
  attribute(clues: Clues): Attribution {
    const open = [...this.#open.values()];
    const named = this.#findByIds(clues);
    if (named) {
      const turn = this.#open.get(named.conversation);
      if (!turn || !clues.traceIds.includes(turn.traceId))
        for (const other of open)
          if (other !== turn && quotes(clues, other.message)) other.rivals.add(named.conversation);
      if (turn) return this.#count(turn, named.evidence);
      this.#noteLateRequest(this.#recentlyClosed.findLast(({ conversation }) => conversation === named.conversation));
      return { owner: named.conversation, payer: named.conversation };
    }

    const quoted = findByWords(clues, open);
    if (quoted) {
      const { turn, evidence } = quoted;
      if (turn.requests > 0) for (const other of open) if (other !== turn) other.rivals.add(turn.conversation);
      return this.#count(turn, evidence);
    }

    const isExpected = ({ conversation }: Turn) =>
      conversation.isRunningTask(clues.userText) || conversation.turns.some(({ message }) => quotes(clues, message));
    const earlier = open.some(isExpected) ? undefined : this.#closedTurnQuotedBy(clues);
    const [only, ...others] = open;
    // A turn without words is sent alone whatever the evidence, so it says nothing about the other turns.
    if (only && others.length === 0 && !earlier) return this.#count(only, only.message ? "none" : "exact_words");

    const isExact = open.some(({ message }) => message === clues.userText);
    if (earlier) this.#noteLateRequest(earlier);
    else if (only) this.#lowerEvidence(this.#evidence === "header" && isExact ? "exact_words" : "none");
    for (const { conversation } of open) conversation.problem = UNATTRIBUTED;
    return { payer: only?.conversation, voided: open.map(({ conversation }) => conversation) };
  }

  /**
   * Says that each conversation's requests come to ports of its own. Its turns then hold up no others, so they may
   * stay open for as long as a process takes to start and a caller to speak.
   */
  expectOwnPorts(): void {
    this.#overdueMs = LIMITS.callSeconds * 1000;
  }

  /** How many turns a conversation has opened. */
  countOf(id = ""): number {
    return this.#conversations.get(id)?.conversation.turns.length ?? 0;
  }

  /** As `attribute`, for a request that came to one conversation's own port. */
  attributeTo(id = ""): Attribution {
    const conversation = this.#conversations.get(id)?.conversation;
    const turn = conversation && this.#open.get(conversation);
    return turn ? this.#count(turn, "header") : { owner: conversation, payer: conversation };
  }

  /** Marks every turn in flight, for a request that was refused unread. An agent may hide that behind an apology. */
  noteRefusedRequest(message: string): void {
    for (const conversation of this.#open.keys()) conversation.problem ??= { kind: "unsupported", message };
  }

  /** Ends every turn, as the gateway closes. */
  stop(): void {
    this.#dropWaiting(() => true);
    this.#bypass.fail();
    for (const turn of this.#open.values()) clearTimeout(turn.overdue);
    for (const { conversation } of this.#conversations.values()) conversation.abandoned.abort();
  }

  #conversationFor(request: OpenTurnRequest) {
    const now = performance.now();
    for (const [id, { usedAt }] of this.#conversations) {
      if (now - usedAt < FORGET_AFTER_MS) break;
      this.#conversations.delete(id);
    }
    // A trial that has moved to another Runner may have left a turn behind.
    this.#dropWaiting(({ turn }) => turn.conversation.trial === request.trial);
    for (const turn of this.#open.values()) if (turn.conversation.trial === request.trial) this.#abandon(turn);

    const known = this.#conversations.get(request.conversation) ?? {
      conversation: new Conversation(request, this.#engine),
      rank: this.#conversationCount++,
    };
    this.#conversations.delete(request.conversation);
    this.#conversations.set(request.conversation, { ...known, usedAt: now });
    return known;
  }

  #admitWaiting(): void {
    // Words are trusted only once a whole turn has shown that every request has them.
    const isKnown = this.#evidence === "header" || this.#hasFinishedTurn;
    const evidence = (isKnown && this.#evidence) || "none";
    this.#waiting = this.#waiting.filter(({ turn, admit }) => {
      if (this.#bypass.hasTried(turn.message)) return true;
      if (!this.#bypass.message) {
        for (const other of this.#open.values()) if (couldBeConfused(turn, other, evidence)) return true;
        turn.openedAt = performance.now();
        turn.overdue = setTimeout(() => this.#abandon(turn), turn.timeoutMs + this.#overdueMs).unref();
        this.#open.set(turn.conversation, turn);
      }
      admit();
      return false;
    });
    if (!this.#bypass.isInDoubt || this.#open.size > 0) return;
    // No turn is left that could reach the gateway.
    this.#bypass.fail();
    this.#admitWaiting();
  }

  #dropWaiting(isDropped: (waiting: WaitingTurn) => boolean): void {
    const dropped = this.#waiting.filter(isDropped);
    this.#waiting = this.#waiting.filter((waiting) => !dropped.includes(waiting));
    for (const { drop } of dropped) drop(new Error("the turn was dropped"));
  }

  /** Refuses the turn's further requests. Without a header, it stays open a while, so that they are known as its own. */
  #abandon(turn: Turn): void {
    if (turn.answeredAt !== undefined) return;
    clearTimeout(turn.overdue);
    turn.answeredAt = performance.now();
    turn.conversation.abandoned.abort();
    const lingerMs = this.#evidence === "header" ? 0 : Math.min(turn.timeoutMs, LONGEST_LINGER_MS);
    turn.overdue = setTimeout(() => this.#release(turn), lingerMs);
  }

  #release(turn: Turn): void {
    this.#open.delete(turn.conversation);
    const since = performance.now() - LONGEST_LINGER_MS;
    this.#recentlyClosed = [...this.#recentlyClosed.filter(({ answeredAt = 0 }) => answeredAt > since), turn];
    this.#admitWaiting();
  }

  /** Waits for the model calls that the agent did not wait for, but no longer than a turn may take. */
  async #untilQuiet({ conversation, timeoutMs }: Turn): Promise<void> {
    const limit = setTimeout(() => {
      conversation.problem ??= {
        kind: "provider",
        message: "A model call was still under way long after the agent had answered.",
      };
      conversation.abandoned.abort();
    }, timeoutMs);
    const lingerMs = this.#linger.after(this.#evidence, !this.#hasFinishedTurn);
    do {
      await Promise.all(conversation.requests);
      if (lingerMs > 0) await sleep(lingerMs);
    } while (conversation.requests.size > 0);
    clearTimeout(limit);
  }

  #findByIds({ traceIds, ids }: Clues): { conversation: Conversation; evidence: Evidence } | undefined {
    if (!this.#trustsIds || traceIds.length + ids.length === 0) return undefined;
    const open = [...this.#open.keys()];
    const isTraced = (conversation: Conversation) => traceIds.some((id) => conversation.traceIds.has(id));
    const all = () => Array.from(this.#conversations.values(), ({ conversation }) => conversation);
    const traced = traceIds.length > 0 ? (open.find(isTraced) ?? all().find(isTraced)) : undefined;
    if (traced) return { conversation: traced, evidence: "header" };
    // Some providers number their calls from 0 in every answer, so an id counts only if one conversation has it.
    const [owner, ...more] = ids.length > 0 ? all().filter((each) => ids.every((id) => each.ids.has(id))) : [];
    return owner && more.length === 0 ? { conversation: owner, evidence: this.#evidence ?? "header" } : undefined;
  }

  #closedTurnQuotedBy(clues: Clues): Turn | undefined {
    const since = performance.now() - LONGEST_LINGER_MS;
    return this.#recentlyClosed.findLast(({ message, answeredAt = 0 }) => answeredAt > since && quotes(clues, message));
  }

  #count(turn: Turn, evidence: Evidence): Attribution {
    turn.requests++;
    this.#bypass.noteRequest();
    if (!turn.conversation.abandoned.signal.aborted) this.#noteLateRequest(turn);
    this.#lowerEvidence(evidence);
    return { owner: turn.conversation, payer: turn.conversation };
  }

  #lowerEvidence(evidence: Evidence): void {
    const isFirst = this.#evidence === undefined;
    this.#evidence = worseOf(this.#evidence ?? evidence, evidence);
    if (isFirst) this.#admitWaiting();
  }

  #noteLateRequest(turn: Turn | undefined): void {
    if (turn?.answeredAt !== undefined && turn.conversation.requests.size === 0)
      this.#linger.noteLateRequest(turn.answeredAt);
  }

  /** A turn's requests may have gone to another, as when a queue sends them all under its first turn's header. */
  #distrustEvidence(affected: Conversation[]): void {
    if (this.#evidence === "header") this.#trustsIds = false;
    this.#lowerEvidence(this.#evidence === "header" ? "exact_words" : "none");
    for (const conversation of affected) conversation.problem = UNATTRIBUTED;
  }
}
