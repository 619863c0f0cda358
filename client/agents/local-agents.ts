import { dirname, resolve } from "node:path";
import type * as z from "zod";
import { type CommonConfig, commonKeys, type StartConfig } from "../../core/agents/config.ts";
import { isLiveKitAgent, liveKitStart } from "../../core/agents/livekit/index.ts";
import { isModuleAgent, type ModuleConfig } from "../../core/agents/module/index.ts";
import { isSipAgent, type SipConfig } from "../../core/agents/sip/index.ts";
import { Problems } from "../../core/config/problems.ts";
import { holdsReference, Variables } from "../../core/config/secrets/variables.ts";
import { parseAt } from "../../core/config/yaml/parse.ts";
import { DEFAULT_TRACES_PORT } from "../../core/net/traces-protocol.ts";
import { agentsTracedInClient } from "../../core/run/addresses.ts";
import { asList, own } from "../../core/util/json.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { PlayLine } from "../../core/voice/call/line.ts";
import { ClientCalls } from "../calls/index.ts";
import type { UserCode } from "../code/index.ts";
import type { EngineApi } from "../gateway/conversation.ts";
import type { LiveKitAgent, LiveKitAgents } from "../livekit/index.ts";
import { isInside } from "../project/locate.ts";
import type { PreparedSuite } from "../project/prepare.ts";
import { ClientServices } from "../services.ts";
import { TraceReceivers } from "../traces/receivers.ts";
import { exporterVariables } from "../traces/variables.ts";
import type { ClientError, Connection, Environment } from "../types.ts";
import { commandEnvironment } from "./environment.ts";
import { Gateways } from "./gateways.ts";
import type { StartedAgent } from "./start.ts";

const HANG_UP_AFTER_STOP_MS = 500;
const REPLAY_HINT =
  " It was given the base branch's recorded answers. If it can no longer read those, use --no-reuse for this change.";

/**
 * The `secrets` of a request to the engine. OPENAI_API_KEY is sent to a Worker only if the run needs it, or if an agent
 * that is started here can read it.
 */
export function secretsToSend(prepared: PreparedSuite, { apiUrl }: Connection): Record<string, string> {
  const key = apiUrl ? undefined : prepared.environment.OPENAI_API_KEY;
  return {
    ...(key && { OPENAI_API_KEY: key }),
    ...new LocalAgents(prepared).secretVariables,
    ...prepared.compiled.variables,
  };
}

/** One `start`, with the agents that share its process. */
interface SharedStart {
  start: StartConfig;
  agents: { name: string; config?: CommonConfig }[];
}

/** Starts and stops what runs on this machine: the agents whose config has a `start`, and the user's own code. */
export class LocalAgents {
  /** The run's secrets, with those that only `start` reads. */
  readonly secrets: string[];
  /** The secret variables that the started agents get. The engine needs them to redact what it stores. */
  readonly secretVariables: Record<string, string>;
  /** What the engine calls in this process on the agents' behalf. */
  readonly services = new ClientServices();
  /** The agents whose spans are received here, with the port that each one's config names. */
  readonly traced: Map<string, number | undefined>;
  readonly #receivers = new TraceReceivers(this.services);
  readonly #gateways = new Gateways(this.services);
  readonly #calls: ClientCalls;
  readonly #root: string;
  readonly #directory: string;
  readonly #environment: PreparedSuite["environment"];
  readonly #starts = new Map<string, SharedStart>();
  readonly #running: StartedAgent[] = [];
  readonly #modules: [name: string, config: ModuleConfig][];
  readonly #sipAgents: [name: string, config: SipConfig][];
  readonly #functions: string[];
  readonly #liveKitAgents: LiveKitAgent[] = [];
  #code: UserCode | undefined;
  #liveKit: LiveKitAgents | undefined;

  constructor({ compiled, environment, project }: PreparedSuite, { apiUrl }: Connection = {}, playLine?: PlayLine) {
    this.#calls = new ClientCalls(this.services, playLine);
    const traced = agentsTracedInClient(compiled, !apiUrl);
    this.traced = new Map(traced.map((name) => [name, own(compiled.plan.agents, name)?.config.traces_port]));
    this.#root = project.root;
    this.#directory = dirname(project.configFile);
    this.#environment = environment;
    // An agent that is only graded has no source, and is not started.
    const played = Object.entries(compiled.plan.agents).filter(([name]) => compiled.agentSources.has(name));
    this.#modules = played.flatMap(([name, { config }]) => (isModuleAgent(config) ? [[name, config]] : []));
    this.#sipAgents = played.flatMap(([name, { config }]) => (isSipAgent(config) ? [[name, config]] : []));
    this.#functions = compiled.plan.functions ?? [];
    const problems = new Problems();
    const variables = new Variables(environment);
    for (const [name, source] of compiled.agentSources) {
      if (!source.at("start").isSet) continue;
      const readStart = <Start extends { cwd?: string } | undefined>(schema: z.ZodType<Start>) => {
        const read = parseAt(schema, variables.expand(source.at("start"), problems), problems, holdsReference);
        if (read && !isInside(project.root, resolve(this.#directory, read.cwd ?? ".")))
          problems.at(source.at("start", "cwd"), `"${read.cwd}" is outside the repository`);
        return read;
      };
      const planned = own(compiled.plan.agents, name)?.config;
      if (planned && isLiveKitAgent(planned)) {
        const start = readStart(liveKitStart);
        if (start) this.#liveKitAgents.push({ name, config: planned, start });
        continue;
      }
      const start = readStart(commonKeys.start);
      if (!start) continue;
      // Agents with the same `start` share one process.
      const shared = this.#starts.get(JSON.stringify(start)) ?? { start, agents: [] };
      // A module's `start` runs a service beside it. The gateway is for the module itself.
      const config = this.#modules.some(([module]) => module === name) ? undefined : planned;
      const other = shared.agents.find((agent) => !agent.config?.gateway !== !config?.gateway);
      if (other) {
        const message = `the agents "${other.name}" and "${name}" share one process, and only one has \`gateway\``;
        problems.at(source.at("start"), message, "set it on both, or give one a `start` of its own or `start: null`");
      }
      this.#starts.set(JSON.stringify(start), { start, agents: [...shared.agents, { name, config }] });
    }
    problems.throwIfAny();
    if (this.#starts.size + this.#liveKitAgents.length > 0 || this.#hasCode) variables.read("OPENAI_API_KEY");
    this.secretVariables = Object.fromEntries(
      Object.entries(variables.used).filter(([, value]) => variables.secrets.has(value.trim())),
    );
    // The key is redacted from the output even when no agent is started, and so it is not sent.
    variables.read("OPENAI_API_KEY");
    this.secrets = [...new Set([...compiled.secrets, ...variables.secrets])];
  }

  async start(engine: EngineApi, signal: AbortSignal | undefined): Promise<void> {
    const secrets = new Secrets(this.secrets);
    const options = {
      directory: this.#directory,
      env: this.#environment,
      signal,
      redact: (text: string) => secrets.redact(text),
    };
    for (const shared of this.#starts.values()) {
      const { startAgent } = await import("./start.ts");
      const hint = () => (this.#gateways.hasReplayed ? REPLAY_HINT : "");
      const moreEnv = async (env: Environment, cwd: string) => ({
        ...(await this.#openGateway(shared.agents, engine, env, cwd)),
        ...(await this.#openReceiver(shared)),
      });
      this.#running.push(
        await startAgent(shared.agents.at(-1)?.name ?? "", shared.start, { ...options, moreEnv, hint }),
      );
    }
    for (const [name, port = DEFAULT_TRACES_PORT] of this.traced)
      if (!this.#receivers.has(name)) await this.#receivers.listen([name], port);
    for (const [name, config] of this.#sipAgents)
      this.#calls.add(name, (await import("../calls/sip/index.ts")).sipDialler(config));
    // Stopping the run hangs up its calls. This does so even if the Worker cannot be reached to stop it.
    signal?.addEventListener("abort", () => setTimeout(() => this.#calls.close(), HANG_UP_AFTER_STOP_MS).unref());
    if (this.#hasCode) await this.#startCode(engine, signal);
    if (this.#liveKitAgents.length > 0) await this.#prepareLiveKit(engine);
  }

  async #prepareLiveKit(engine: EngineApi): Promise<void> {
    const { LiveKitAgents } = await import("../livekit/index.ts");
    const place = { root: this.#root, directory: this.#directory, env: this.#environment, secrets: this.secrets };
    this.#liveKit = new LiveKitAgents(place, this.services, this.#calls);
    for (const agent of this.#liveKitAgents)
      this.#liveKit.add(agent, agent.config.gateway ? await this.#gateways.create([agent.name], engine) : undefined);
  }

  get #hasCode(): boolean {
    return this.#modules.length + this.#functions.length > 0;
  }

  async #startCode(engine: EngineApi, signal: AbortSignal | undefined): Promise<void> {
    const { UserCode } = await import("../code/index.ts");
    const [root, cwd, env] = [this.#root, this.#directory, this.#environment];
    this.#code = new UserCode({ root, cwd, env, secrets: this.secrets, functions: this.#functions }, this.services);
    if (this.#modules.length === 0) await this.#code.warmUp();
    for (const [name, config] of this.#modules) {
      const gateway = await this.#openGateway([{ name, config }], engine, commandEnvironment(env, config.env), cwd);
      await this.#code.startAgent(name, config.module, { ...config.env, ...gateway }, engine, signal);
    }
  }

  /** Listens for a process's spans if it needs that, and returns the variables that make it export them. */
  async #openReceiver({ agents, start }: SharedStart): Promise<Environment> {
    const names = agents.map(({ name }) => name).filter((name) => this.traced.has(name));
    if (names.length === 0) return {};
    const port = names.map((name) => this.traced.get(name)).find(Boolean);
    return exporterVariables(await this.#receivers.listen(names, port), start.env);
  }

  /** Opens a process's gateway if it needs one, and returns the variables that point the process at it. */
  async #openGateway(
    agents: SharedStart["agents"],
    engine: EngineApi,
    env: Environment,
    cwd: string,
  ): Promise<Environment> {
    if (!agents.some(({ config }) => config?.gateway)) return {};
    const gateway = await this.#gateways.create(
      agents.map(({ name }) => name),
      engine,
    );
    return gateway.listen(
      env,
      cwd,
      agents.flatMap(({ config }) => asList(config?.gateway_env)),
      this.#root,
    );
  }

  /** Aborts if the command of an agent that has been started fails, or a check's verdict turns out to be in doubt. */
  get failed(): AbortSignal {
    return AbortSignal.any([...this.#running, this.#code].flatMap((each) => each?.failed ?? []));
  }

  /** Call this before `stop` if something went wrong, so that it reports an agent that is gone. */
  async checkAlive(): Promise<void> {
    await Promise.all(this.#running.map((agent) => agent.checkAlive()));
  }

  /** Hangs up the calls and stops the agents. If one had failed by then, returns the error that says how. */
  async stop(): Promise<ClientError | undefined> {
    await this.#calls.close();
    const failures = await Promise.all(
      [...this.#running.splice(0), this.#code, this.#liveKit].map((each) => each?.stop()),
    );
    this.#gateways.close();
    this.#receivers.close();
    return failures.find(Boolean);
  }
}
