import { existsSync } from "node:fs";
import { join } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { CallManager } from "../core/agents/calls/call-manager.ts";
import { withClientOrigin } from "../core/net/client-origin.ts";
import type { Transport } from "../core/net/io.ts";
import { digest } from "../core/util/digest.ts";
import { createApp } from "../worker/api/app.ts";
import { type Host, invoke, type ObjectStorage, type Remote, remote } from "../worker/host.ts";
import { ProjectObject } from "../worker/project/object.ts";
import { RunObject } from "../worker/run/object.ts";
import { RunnerObject } from "../worker/runner/object.ts";
import { NodeTransport } from "./network/transport.ts";
import { nodeConnect } from "./network/websocket.ts";
import { RunOwnership } from "./ownership.ts";
import { packEarlierRuns } from "./pack-runs.ts";
import { SqliteStorage } from "./sqlite-storage.ts";
import { ToolListener } from "./tool-listener.ts";

type ObjectClass<T> = new (storage: ObjectStorage, host: Host) => T;
type Instance = { object: object; storage: SqliteStorage };

/** The embedded host: it runs the Worker's own code inside this process, with its data in `directory`. */
export class EmbeddedEngine {
  readonly token = crypto.randomUUID();
  readonly #directory: string;
  readonly #objects = new Map<string, Instance>();
  readonly #playedRuns: string[] = [];
  readonly #transport = new NodeTransport();
  readonly #ownership: RunOwnership;
  readonly #callManager = new CallManager(this.#transport, nodeConnect);
  readonly #outbound: Transport;
  readonly #failure = new AbortController();
  readonly #host: Host = {
    project: (name) => this.#ownership.project(this.#object(ProjectObject, `projects/${digest(name).slice(0, 16)}`)),
    run: (id) => this.#ownership.run(id),
    runner: (runId, index) => this.#object(RunnerObject, `runners/${runId}-${index}`),
    listenForTools: (suite) => this.#listener.open(suite),
    transport: { fetch: (url, request) => this.#outbound.fetch(url, request) },
    report: (error) => this.#failure.abort(error),
    settings: {
      apiToken: this.token,
      // It is lost with the process, so that nothing on disk can decrypt a run's secrets.
      secretKey: crypto.randomUUID(),
      servesNoPages: true,
      model: {},
      reachesPrivate: true,
      trialsPerRunner: 1000,
      requestsPerAlarm: Number.POSITIVE_INFINITY,
      watchMs: 15_000,
    },
  };
  readonly #listener: ToolListener = new ToolListener(this.#host);
  readonly #app = createApp(this.#host);

  /** `client` answers for what runs inside the client, such as the model gateway. */
  constructor(directory: string, client?: Transport) {
    this.#outbound = withClientOrigin(this.#callManager, client);
    this.#directory = directory;
    const runOf = (id: string) => this.#object(RunObject, `runs/${id}`);
    this.#ownership = new RunOwnership(
      join(directory, "locks"),
      runOf,
      (id) => this.#openToPlay(id),
      this.#host.report,
    );
  }

  get host(): Host {
    return this.#host;
  }

  /** Aborts when the engine cannot go on, as when its disk is full. */
  get failure(): AbortSignal {
    return this.#failure.signal;
  }

  async fetch(request: Request): Promise<Response> {
    return this.#app.fetch(request);
  }

  close(): void {
    for (const { object } of this.#objects.values())
      if (object instanceof RunnerObject || object instanceof RunObject) object.halt();
    this.#listener.close();
    this.#callManager.hangUpAll();
    this.#transport.close();
    for (const id of this.#playedRuns) this.#objects.get(`runs/${id}`)?.storage.dropFreePages();
    for (const { storage } of this.#objects.values()) storage.close();
    this.#ownership.close((id) => existsSync(join(this.#directory, `runs/${id}.sqlite`)));
    if (this.#playedRuns.length > 0) packEarlierRuns(join(this.#directory, "runs"), this.#playedRuns);
  }

  #openToPlay(id: string): void {
    const name = `runs/${id}`;
    const known = this.#objects.get(name);
    // What an object has learned from a packed run's copy may not hold for the file.
    if (known?.storage.isCopy) {
      known.storage.close();
      this.#objects.delete(name);
    }
    this.#instance(RunObject, name).storage.unpack();
    this.#playedRuns.push(id);
  }

  #object<T extends object>(Implementation: ObjectClass<T>, name: string): Remote<T> {
    return remote<T>(async (method, args) => {
      // As between real objects, a call runs outside its caller's stack, and what finishes meanwhile joins the next.
      await nextTurn();
      return invoke(this.#instance(Implementation, name).object, method, args);
    });
  }

  #instance<T extends object>(Implementation: ObjectClass<T>, name: string): Instance {
    const known = this.#objects.get(name);
    if (known) return known;
    const onAlarm = () => (invoke(object, "alarm", []) as Promise<void>).catch(this.#host.report);
    // Only Runners group commits. A step that a kill loses is played again, but a Run's results must be durable.
    const groupCommits = name.startsWith("runners/") ? { onFailure: this.#host.report } : undefined;
    const storage = new SqliteStorage(join(this.#directory, `${name}.sqlite`), onAlarm, groupCommits);
    const object: object = new Implementation(storage, this.#host);
    this.#objects.set(name, { object, storage });
    return { object, storage };
  }
}
