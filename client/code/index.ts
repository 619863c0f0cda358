// Runs the user's own code for the engine: checks, mocks and `type: module` agents. The parts:
//   describe.ts  reads a file's exports and digest without running it
//   pool.ts      lends out processes
//   process.ts   the client's end of one process
//   child/       the process itself
import { mkdtempSync, rmSync } from "node:fs";
import { availableParallelism, tmpdir } from "node:os";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import * as z from "zod";
import {
  CHECK_PATH,
  type CheckRequest,
  checkRequest,
  labelOf,
  MOCK_PATH,
  type MockRequest,
  mockRequest,
  RELEASE_PATH,
  releaseRequest,
  TURN_PATH,
  type TurnRequest,
  targetOf,
  turnRequest,
} from "../../core/net/code-protocol.ts";
import { tryParseJson } from "../../core/util/json.ts";
import { Secrets } from "../../core/util/secrets.ts";
import { commandEnvironment, secretsWithinReach } from "../agents/environment.ts";
import type { EngineApi } from "../gateway/conversation.ts";
import type { ClientServices } from "../services.ts";
import { ClientError, type Environment } from "../types.ts";
import type { Target, Task, ToolAnswer } from "./messages.ts";
import { ProcessPool } from "./pool.ts";
import type { CallResponse, CodeProcess } from "./process.ts";

const PRINTED_CHARACTERS = 1500;
const TOOLS_PATH = /(\/[\w-]+){5}\/tools$/;
const toolError = z.object({ error: z.string() });

export interface CodeOptions {
  root: string;
  /** The config's folder. */
  cwd: string;
  env: Environment;
  secrets: string[];
  /** The checks and mocks that the checkout's own scenarios name. No other function is ever run. */
  functions: string[];
}

export class UserCode {
  readonly #options: CodeOptions;
  /** The secrets that the code can read, beyond the config's. */
  readonly #withinReach: string[] = [];
  #secrets = { all: new Secrets([]), unknownToEngine: new Secrets([]) };
  readonly #cache = mkdtempSync(join(tmpdir(), "tableread-"));
  readonly #shared: ProcessPool;
  readonly #agents = new Map<string, { target: Target; pool: ProcessPool; engine: EngineApi }>();
  /** The process of each module agent's conversation. Its mocks and checks run there too, and so share its modules. */
  readonly #conversations = new Map<string, { pool: ProcessPool; process: Promise<CodeProcess> }>();
  readonly #failure = new AbortController();

  constructor(options: CodeOptions, services: ClientServices) {
    this.#options = options;
    this.#shared = this.#newPool({}, Math.min(4, availableParallelism()));
    services.add(CHECK_PATH, checkRequest, (request, signal) => this.#call({ type: "check", request }, signal));
    services.add(MOCK_PATH, mockRequest, (request, signal) => this.#call({ type: "mock", request }, signal));
    services.add(TURN_PATH, turnRequest, (request, signal) => this.#turn(request, signal));
    services.add(RELEASE_PATH, releaseRequest, ({ conversationId }) => this.#release(conversationId));
  }

  /** Aborts if an assertion fails outside its check's call. Some verdict is then wrong, so the run must not count. */
  get failed(): AbortSignal {
    return this.#failure.signal;
  }

  /** Starts a process for checks and mocks, so that the first mock's wait for it does not count as the agent's time. */
  async warmUp(): Promise<void> {
    await this.#shared.grow();
  }

  /** Loads an agent's module once, so that one which cannot be loaded stops the run before it begins. */
  async startAgent(name: string, module: string, env: Environment, engine: EngineApi, signal?: AbortSignal) {
    const agent = { target: targetOf(module), pool: this.#newPool(env, Infinity), engine };
    this.#agents.set(name, agent);
    const process = await agent.pool.acquire();
    const { broken, printed } = this.#readable(await process.load(agent.target, signal));
    agent.pool.release(process);
    if (broken === undefined) return;
    throw new ClientError(
      `The agent "${name}" did not start: ${broken}${printed ? `\nIts last output:\n${printed}` : ""}`,
    );
  }

  /** Stops every process. If `failed` had aborted by then, returns the error that says why. */
  async stop(): Promise<ClientError | undefined> {
    await Promise.all(
      [this.#shared, ...[...this.#agents.values()].map(({ pool }) => pool)].map((pool) => pool.close()),
    );
    rmSync(this.#cache, { recursive: true, force: true, maxRetries: 3 });
    if (!this.failed.aborted) return undefined;
    const cause = "An assertion failed outside the call of its check, so a check may have passed wrongly.";
    const advice = "Await each value, and assert on it in the check itself and not in a callback.";
    return new ClientError(`${cause} ${advice}\n${this.#secrets.all.redact(String(this.failed.reason))}`);
  }

  #newPool(added: Environment, startedAtOnce: number): ProcessPool {
    const { root, cwd, secrets } = this.#options;
    const env = commandEnvironment(this.#options.env, added);
    this.#withinReach.push(...secretsWithinReach(env, cwd).filter((secret) => !secrets.includes(secret)));
    this.#secrets = {
      all: new Secrets([...secrets, ...this.#withinReach]),
      unknownToEngine: new Secrets(this.#withinReach),
    };
    const onLateFailure = (description: string) => this.#failure.abort(description);
    return new ProcessPool({ root, cwd, env, cache: this.#cache, onLateFailure }, startedAtOnce);
  }

  async #call(task: Task & { request: CheckRequest | MockRequest }, signal: AbortSignal): Promise<CallResponse> {
    const { function: target, conversationId, timeoutMs } = task.request;
    if (!this.#options.functions.includes(labelOf(target)))
      throw new Error(`this checkout's scenarios do not name ${labelOf(target)}`);
    const own = this.#conversations.get(conversationId)?.process;
    const process = await (own ?? this.#shared.acquire());
    try {
      return this.#readable(await process.call(target, task, { timeoutMs, signal }));
    } finally {
      if (!own) this.#shared.release(process);
    }
  }

  async #turn(request: TurnRequest, signal: AbortSignal): Promise<CallResponse> {
    const { conversationId, timeoutMs, turn } = request;
    const agent = this.#agents.get(request.agent);
    if (!agent) throw new Error(`this checkout's config has no module for the agent "${request.agent}"`);
    const { target, pool, engine } = agent;
    const conversation = this.#conversations.get(conversationId) ?? { pool, process: pool.acquire() };
    this.#conversations.set(conversationId, conversation);
    const callTool = (name: string, body: string) =>
      askMock(engine, turn.tools_url, name, body, signal).catch((error) => ({ error: String(error) }));
    const process = await conversation.process;
    const response = await process.call(target, { type: "turn", request }, { timeoutMs, signal, callTool });
    // What an agent prints is shown only if it breaks.
    return this.#readable(response.broken === undefined ? { ...response, printed: undefined } : response);
  }

  async #release(conversationId: string): Promise<object> {
    const conversation = this.#conversations.get(conversationId);
    this.#conversations.delete(conversationId);
    conversation?.pool.release(await conversation.process);
    return {};
  }

  /**
   * Hides the secrets that the code can read, of which the engine knows only the config's. An agent's answer and a
   * mock's result stay as they are, since they are the conversation.
   */
  #readable({ printed, answer, state, ...rest }: CallResponse): CallResponse {
    // The engine hides its own only when it stores them, so a mock can work with those.
    const { all, unknownToEngine } = this.#secrets;
    const output = all.redact(stripVTControlCharacters(printed ?? "")).trim();
    return {
      ...all.redact(rest),
      answer: state !== undefined && toolError.safeParse(answer).success ? unknownToEngine.redact(answer) : answer,
      state: unknownToEngine.redact(state),
      printed: output.slice(-PRINTED_CHARACTERS).toWellFormed() || undefined,
    };
  }
}

/** Calls a trial's mock at the engine that this client is connected to, whatever host `toolsUrl` names. */
async function askMock(
  engine: EngineApi,
  toolsUrl: string | null,
  name: string,
  body: string,
  signal: AbortSignal,
): Promise<ToolAnswer> {
  const path = toolsUrl?.match(TOOLS_PATH)?.[0];
  if (!path) return { error: "This run does not serve its mocks." };
  const url = `${engine.url}${path}/${encodeURIComponent(name)}`;
  const response = await engine.fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body,
    signal,
  });
  const text = await response.text();
  if (!response.ok)
    return toolError.safeParse(tryParseJson(text)).data ?? { error: `HTTP ${response.status}: ${text}` };
  return { result: response.headers.get("content-type")?.includes("json") ? JSON.parse(text) : text };
}
