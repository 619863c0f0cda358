import { join } from "node:path";
import { digest } from "../core/digest.ts";
import { createApp } from "../worker/api/app.ts";
import { type Host, invoke, type ObjectStorage, type Remote, remote } from "../worker/host.ts";
import { ProjectObject } from "../worker/project/project-object.ts";
import { RunObject } from "../worker/run/run-object.ts";
import { RunnerObject } from "../worker/runner/runner-object.ts";
import { ToolListener } from "./listener.ts";
import { NodeTransport } from "./node-transport.ts";
import { SqliteStorage } from "./sqlite-storage.ts";

type ObjectClass<T> = new (storage: ObjectStorage, host: Host) => T;

/** The Worker's own code inside this process, with its data in `directory`. */
export class EmbeddedEngine {
  readonly token = crypto.randomUUID();
  readonly #directory: string;
  readonly #objects = new Map<string, { object: object; storage: SqliteStorage }>();
  readonly #transport = new NodeTransport();
  readonly #failure = new AbortController();
  readonly #host: Host = {
    project: (name) => this.#object(ProjectObject, `projects/${digest(name).slice(0, 16)}`),
    run: (id) => this.#object(RunObject, `runs/${id}`),
    runner: (runId, index) => this.#object(RunnerObject, `runners/${runId}-${index}`),
    listenForTools: (suite) => this.#listener.open(suite),
    transport: this.#transport,
    report: (error) => this.#failure.abort(error),
    settings: {
      apiToken: this.token,
      // It ends with the process, so that nothing on disk can open a run's secrets.
      secretKey: crypto.randomUUID(),
      model: {},
      reachesPrivate: true,
      trialsPerRunner: 1000,
      requestsPerAlarm: Number.POSITIVE_INFINITY,
      watchMs: 15_000,
    },
  };
  readonly #listener: ToolListener = new ToolListener(this.#host);
  readonly #app = createApp(this.#host);

  constructor(directory: string) {
    this.#directory = directory;
  }

  /** Aborts when the engine cannot go on, as when its disk is full. */
  get failure(): AbortSignal {
    return this.#failure.signal;
  }

  async fetch(request: Request): Promise<Response> {
    return this.#app.fetch(request);
  }

  close(): void {
    for (const { object } of this.#objects.values()) if (object instanceof RunnerObject) object.halt();
    this.#listener.close();
    this.#transport.close();
    for (const { storage } of this.#objects.values()) storage.close();
  }

  #object<T extends object>(Implementation: ObjectClass<T>, name: string): Remote<T> {
    return remote<T>(async (method, args) => {
      // A call never runs inside its caller's transaction or stack, just as between real objects.
      await null;
      return invoke(this.#instance(Implementation, name), method, args);
    });
  }

  #instance<T extends object>(Implementation: ObjectClass<T>, name: string): object {
    const known = this.#objects.get(name);
    if (known) return known.object;
    const ring = () => (invoke(object, "alarm", []) as Promise<void>).catch(this.#host.report);
    const storage = new SqliteStorage(join(this.#directory, `${name}.sqlite`), ring);
    const object: object = new Implementation(storage, this.#host);
    this.#objects.set(name, { object, storage });
    return object;
  }
}
