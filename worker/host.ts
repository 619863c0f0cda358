import type { DurableObjectStorage } from "@cloudflare/workers-types";
import type { CompiledSuite } from "../core/config/compile.ts";
import type { ModelEndpoint } from "../core/config/models.ts";
import type { Transport } from "../core/net/io.ts";
import type { Principal } from "./principal.ts";
import type { ProjectObject } from "./project/object.ts";
import type { RunObject } from "./run/object.ts";
import type { RunnerObject } from "./runner/object.ts";
import type { ToolOrigins } from "./runner/tools/address.ts";

export type SqlValue = string | number | null | Uint8Array;

/** The part of a Durable Object's storage that the three objects use, and so all that a host must give them. */
export interface ObjectStorage extends Pick<DurableObjectStorage, "transactionSync" | "deleteAll"> {
  sql: { exec(query: string, ...bindings: SqlValue[]): { toArray(): unknown[] } };
  setAlarm(time: number): Promise<void>;
  deleteAlarm(): Promise<void>;
}

/**
 * An object's methods as another object calls them. Arguments and results may be shared, so neither side changes them.
 */
export type Remote<T> = {
  [Name in keyof T]: T[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

export interface OidcSettings {
  issuer: string;
  repositoryIds: string[];
  ownerIds: string[];
}

export interface Settings {
  apiToken?: string;
  /** Allows exporting spans, and nothing else. */
  tracesToken?: string;
  /** Without it, no OIDC token is accepted. */
  oidc?: OidcSettings;
  /** The host's own credentials, which are hidden in every run as the run's are. */
  ownSecrets?: string[];
  /** How many runs of one project may go on at once. A host with one user needs no limit. */
  activeRuns?: number;
  /** Encrypts the secrets of runs. It is never in the database. */
  secretKey?: string;
  /** No browser can reach this host, so its results carry no links. */
  servesNoPages?: boolean;
  /** A team shares this host, so a run from outside CI has to ask before it writes a baseline. */
  isShared?: boolean;
  model: ModelEndpoint;
  /** Whether this host may itself connect to loopback and private addresses. */
  reachesPrivate: boolean;
  trialsPerRunner: number;
  /** For a host with little memory: the most data that a run's trials in play may have to send. One trial always plays. */
  charactersInPlay?: number;
  /** The most outside requests that a Runner makes from one alarm to the next. */
  requestsPerAlarm: number;
  /** How often a Run checks on its Runners. */
  watchMs: number;
}

/** An object that can answer a request: a Run, one of its Runners, or one that all runs share and that stores nothing. */
export type Place = { run: string; runner?: number } | { shared: "api" | "traces" };

/** What Cloudflare and the embedded host each provide. */
export interface Host {
  project(name: string): Remote<ProjectObject>;
  run(id: string): Remote<RunObject>;
  runner(runId: string, index: number): Remote<RunnerObject>;
  /**
   * For a front Worker, which may use only 10 ms of CPU on the Free plan: has an object answer a request.
   * If the object cannot, this returns the request, for the caller to answer.
   */
  handOver?(place: Place, request: Request, principal?: Principal): Promise<Response | Request>;
  /** Hands a WebSocket upgrade to a Run. A host that reaches local URLs itself has no relay. */
  openRelay?(runId: string, request: Request): Promise<Response>;
  /** For a host that agents cannot reach at its API: starts serving the mocks elsewhere, or throws if it cannot. */
  listenForTools?(suite: CompiledSuite): Promise<ToolOrigins>;
  /** For a host that sends `Content-Length` only with a stream that knows its own length. */
  ofLength?(body: ReadableStream<Uint8Array>, bytes: number): ReadableStream<Uint8Array>;
  transport: Transport;
  settings: Settings;
  /** Reports an error in work that no request is waiting for, such as a write that failed. */
  report(error: unknown): void;
}

/** A proxy for an object, which sends every method call through `call`. */
export function remote<T>(call: (method: string, args: unknown[]) => Promise<unknown>): Remote<T> {
  const method =
    (name: string) =>
    (...args: unknown[]) =>
      call(name, args);
  return new Proxy({}, { get: (_, name) => (name === "then" ? undefined : method(String(name))) }) as Remote<T>;
}

/** Calls an object's method by name: the receiving end of `remote`. */
export function invoke(object: object, method: string, args: unknown[]): unknown {
  return Reflect.apply(Reflect.get(object, method), object, args);
}
