import { dirname, resolve } from "node:path";
import { commonKeys, type StartConfig } from "../../core/agents/config.ts";
import { Problems } from "../../core/config/problems.ts";
import { holdsReference, Variables } from "../../core/config/secrets/variables.ts";
import { parseAt } from "../../core/config/yaml/parse.ts";
import { Secrets } from "../../core/util/secrets.ts";
import { isInside } from "../project/locate.ts";
import type { PreparedSuite } from "../project/prepare.ts";
import type { ClientError, Connection } from "../types.ts";
import type { StartedAgent } from "./start.ts";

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

/** Starts and stops the agents whose config has a `start`. */
export class LocalAgents {
  /** The run's secrets, with those that only `start` reads. */
  readonly secrets: string[];
  /** The secret variables that the started agents get. The engine needs them to redact what it stores. */
  readonly secretVariables: Record<string, string>;
  readonly #directory: string;
  readonly #environment: PreparedSuite["environment"];
  readonly #starts = new Map<string, { name: string; start: StartConfig }>();
  readonly #running: StartedAgent[] = [];

  constructor({ compiled, environment, project }: PreparedSuite) {
    this.#directory = dirname(project.configFile);
    this.#environment = environment;
    const problems = new Problems();
    const variables = new Variables(environment);
    for (const [name, source] of compiled.agentSources) {
      const start =
        source.at("start").isSet &&
        parseAt(commonKeys.start, variables.expand(source.at("start"), problems), problems, holdsReference);
      if (!start) continue;
      if (!isInside(project.root, resolve(this.#directory, start.cwd ?? "."))) {
        problems.at(source.at("start", "cwd"), `"${start.cwd}" is outside the repository`);
      }
      // Agents with the same `start` share one process.
      this.#starts.set(JSON.stringify(start), { name, start });
    }
    problems.throwIfAny();
    if (this.#starts.size > 0) variables.read("OPENAI_API_KEY");
    this.secretVariables = Object.fromEntries(
      Object.entries(variables.used).filter(([, value]) => variables.secrets.has(value.trim())),
    );
    // The key is redacted from the output even when no agent is started, and so it is not sent.
    variables.read("OPENAI_API_KEY");
    this.secrets = [...new Set([...compiled.secrets, ...variables.secrets])];
  }

  async start(signal: AbortSignal | undefined): Promise<void> {
    const secrets = new Secrets(this.secrets);
    const options = {
      directory: this.#directory,
      env: this.#environment,
      signal,
      redact: (text: string) => secrets.redact(text),
    };
    for (const { name, start } of this.#starts.values()) {
      const { startAgent } = await import("./start.ts");
      this.#running.push(await startAgent(name, start, options));
    }
  }

  /** Aborts if the command of an agent that has been started fails. */
  get failed(): AbortSignal {
    return AbortSignal.any(this.#running.map((agent) => agent.failed));
  }

  /** Stops the agents. If one had failed by then, returns the error that says how. */
  async stop(): Promise<ClientError | undefined> {
    return (await Promise.all(this.#running.splice(0).map((agent) => agent.stop()))).find(Boolean);
  }
}
