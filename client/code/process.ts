import { finished } from "node:stream/promises";
import * as z from "zod";
import { labelOf } from "../../core/net/code-protocol.ts";
import { type ProcessTree, spawnScript } from "../agents/process-tree.ts";
import type { Environment } from "../types.ts";
import { entryPath } from "./entries.ts";
import type { FromChild, Target, Task, ToChild, ToolAnswer } from "./messages.ts";

const LOAD_SECONDS = 60;
const LAST_OUTPUT_MS = 200;
const KEPT_CHARACTERS = 65_536;

export interface ProcessOptions {
  /** The repository's root. */
  root: string;
  cwd: string;
  env: Environment;
  /** A folder in which the run's processes share what they have compiled. */
  cache: string;
  /** Called with the assertion error that belongs to no call in progress. */
  onLateFailure(description: string): void;
}

export interface CallOptions {
  timeoutMs: number;
  signal?: AbortSignal;
  /** Answers the calls that an agent makes with `call_tool`. */
  callTool?(name: string, body: string): Promise<ToolAnswer>;
}

/** What a call gave. If `broken` is set, it names the function and says why there is no answer. */
export type CallResponse = {
  broken?: string;
  printed?: string;
  answer?: unknown;
  state?: unknown;
  timedOut?: boolean;
  blame?: "agent_connection" | "mock" | "check";
};

interface PendingCall extends Pick<CallOptions, "callTool"> {
  label: string;
  type: Task["type"];
  settle(response: CallResponse): void;
}

const fromChild: z.ZodType<FromChild> = z.discriminatedUnion("type", [
  z.object({ type: z.literal("done"), id: z.number(), response: z.looseObject({}), isTainted: z.boolean().optional() }),
  z.object({ type: z.literal("tool_call"), id: z.number(), call: z.number(), name: z.string(), body: z.string() }),
  z.object({ type: z.literal("ready") }),
  z.object({ type: z.literal("late_error"), failedCheck: z.string().optional() }),
]);

/** One process that runs the user's functions. It is stopped from outside, so even an endless loop has a time limit. */
export class CodeProcess {
  /** False once anything of an earlier call may still be running in it. */
  isReusable = true;
  readonly #tree: ProcessTree;
  readonly #options: ProcessOptions;
  readonly #pending = new Map<number, PendingCall>();
  readonly #loaded = new Set<string>();
  readonly #ready = Promise.withResolvers<void>();
  readonly #exited = Promise.withResolvers<void>();
  #calls = 0;
  #errorOutput = "";
  #stopping: Promise<void> | undefined;
  /** What every call gets once a check or a mock has ended the process. The agent is not to blame for that. */
  #endedBy: CallResponse | undefined;

  constructor(options: ProcessOptions) {
    const { root, cwd, env, cache } = options;
    this.#options = options;
    this.#tree = spawnScript([entryPath("code-process"), root, cache], cwd, env);
    const { child } = this.#tree;
    child.stdout?.resume();
    child.stderr?.setEncoding("utf8").on("data", (text: string) => {
      this.#errorOutput = (this.#errorOutput + text).slice(-KEPT_CHARACTERS);
    });
    child.on("message", (message) => this.#receive(fromChild.safeParse(message).data));
    child.on("error", (error) => this.#onExit(`could not be run (${error.message})`));
    child.on("exit", (code, signal) => this.#onExit(signal ? `was ended by ${signal}` : `exited with code ${code}`));
  }

  /** Resolves when it is ready for calls, or has ended. */
  get started(): Promise<void> {
    return Promise.race([this.#ready.promise, this.#exited.promise]);
  }

  /** Loads a function if this process has not yet, which has a time limit of its own. */
  async load(target: Target, signal?: AbortSignal): Promise<CallResponse> {
    if (this.#loaded.has(labelOf(target))) return {};
    const response = await this.#send(target, { type: "load" }, { timeoutMs: LOAD_SECONDS * 1000, signal });
    if (response.broken === undefined) this.#loaded.add(labelOf(target));
    else this.isReusable = false;
    return { ...response, timedOut: undefined, blame: "agent_connection" };
  }

  /** Calls a function. It throws only if `signal` aborts. */
  async call(target: Target, task: Task, options: CallOptions): Promise<CallResponse> {
    const loaded = await this.load(target, options.signal);
    return loaded.broken === undefined ? this.#send(target, task, options) : loaded;
  }

  stop(): Promise<void> {
    this.isReusable = false;
    this.#stopping ??= this.#tree.stop(this.#exited.promise).then(() => {
      for (const stream of this.#tree.child.stdio) stream?.destroy();
      if (this.#tree.child.connected) this.#tree.child.disconnect();
    });
    return this.#stopping;
  }

  async #send(target: Target, task: Task, { timeoutMs, signal, callTool }: CallOptions): Promise<CallResponse> {
    signal?.throwIfAborted();
    const label = task.type === "load" ? `loading ${labelOf(target)}` : labelOf(target);
    if (this.#endedBy) return this.#endedBy;
    if (this.#stopping)
      return { broken: `${labelOf(target)} was not run, since its process had ended.`, printed: this.#errorOutput };
    if (this.#pending.size === 0) this.#errorOutput = "";
    const id = ++this.#calls;
    const { promise, resolve, reject } = Promise.withResolvers<CallResponse>();
    const remedy = task.type === "load" ? "" : " If it needs longer, raise its `timeout_seconds`.";
    const onTimeout = () => this.#end(`did not finish within ${Math.ceil(timeoutMs) / 1000} s.${remedy}`, true);
    const timer = setTimeout(onTimeout, timeoutMs);
    const onAbort = () => {
      this.isReusable = false;
      reject(signal?.reason);
    };
    signal?.addEventListener("abort", onAbort);
    this.#pending.set(id, { label, type: task.type, callTool, settle: resolve });
    this.#post({ ...task, id, target });
    try {
      return await promise;
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", onAbort);
      this.#pending.delete(id);
    }
  }

  #post(message: ToChild): void {
    // A process that cannot be written to is ending, and its exit settles the calls.
    this.#tree.child.send(message, () => {});
  }

  async #receive(message: FromChild | undefined): Promise<void> {
    if (message?.type === "ready") this.#ready.resolve();
    else if (message?.type === "late_error") {
      this.isReusable = false;
      if (message.failedCheck) this.#options.onLateFailure(message.failedCheck);
    } else if (message?.type === "done") {
      const call = this.#pending.get(message.id);
      const { broken, ...response }: CallResponse = message.response;
      if (message.isTainted) this.isReusable = false;
      call?.settle({ ...response, ...(broken !== undefined && { broken: `${call.label} ${broken}` }) });
    } else if (message) {
      const answer = await this.#pending.get(message.id)?.callTool?.(message.name, message.body);
      this.#post({ type: "tool_answer", call: message.call, answer: answer ?? { error: "The turn is over." } });
    }
  }

  async #onExit(how: string): Promise<void> {
    this.isReusable = false;
    // Its last words may arrive after its exit. A process that it started could keep the stream open.
    const { stderr } = this.#tree.child;
    if (stderr)
      await finished(stderr, { writable: false, signal: AbortSignal.timeout(LAST_OUTPUT_MS) }).catch(() => {});
    this.#exited.resolve();
    this.#end(`crashed: its process ${how}.`, false);
  }

  /** Ends every call with the process. The latest is at fault, since an agent's turn only waits while its mock runs. */
  #end(what: string, timedOut: boolean): void {
    const calls = [...this.#pending.values()];
    const latest = calls.at(-1);
    const broken = `${latest?.label} ${what}`;
    const printed = timedOut ? undefined : this.#errorOutput;
    if (latest?.type === "check" || latest?.type === "mock") this.#endedBy ??= { broken, blame: latest.type };
    for (const call of calls) call.settle(call === latest ? { broken, printed, timedOut } : { broken, blame: "mock" });
    void this.stop();
  }
}
