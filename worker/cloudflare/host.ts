import type { DurableObjectNamespace } from "@cloudflare/workers-types";
import { CallManager } from "../../core/agents/call-manager.ts";
import { sleep } from "../../core/net/host-io.ts";
import { LIMITS } from "../../core/util/limits.ts";
import { type Host, type OidcSettings, type Remote, remote } from "../host.ts";
import { cloudflareConnect } from "./connect.ts";
import { cloudflareTransport } from "./transport.ts";

export interface Env {
  PROJECTS: DurableObjectNamespace;
  RUNS: DurableObjectNamespace;
  RUNNERS: DurableObjectNamespace;
  TABLEREAD_API_TOKEN?: string;
  TABLEREAD_TRACES_TOKEN?: string;
  TABLEREAD_SECRET_KEY?: string;
  TABLEREAD_ALLOWED_REPOSITORY_IDS?: string;
  TABLEREAD_ALLOWED_OWNER_IDS?: string;
  TABLEREAD_OIDC_ISSUER?: string;
  TABLEREAD_MAX_ACTIVE_RUNS?: string;
  TABLEREAD_ALLOW_PRIVATE_NETWORK?: string;
  TABLEREAD_WATCH_SECONDS?: string;
  OPENAI_API_KEY?: string;
  OPENAI_BASE_URL?: string;
}

declare const FixedLengthStream: new (bytes: number) => TransformStream<Uint8Array, Uint8Array>;

const GITHUB_ISSUER = "https://token.actions.githubusercontent.com";
const CALL_ATTEMPTS = 4;

/**
 * A remote object whose calls are retried, which every method allows. A stub that has thrown is broken, so each try
 * takes a new one.
 */
function objectIn<T>(namespace: DurableObjectNamespace, name: string): Remote<T> {
  return remote<T>(async (method, args) => {
    for (let attempt = 1; ; attempt++) {
      try {
        const stub = namespace.getByName(name) as unknown as {
          call(method: string, args: unknown[]): Promise<unknown>;
        };
        return await stub.call(method, args);
      } catch (error) {
        const { retryable, overloaded, durableObjectReset } = error as Record<string, boolean | undefined>;
        if (!(retryable || durableObjectReset) || overloaded || attempt === CALL_ATTEMPTS) throw error;
        await sleep(Math.random() * 100 * 2 ** attempt);
      }
    }
  });
}

function oidcOf(env: Env): OidcSettings | undefined {
  // A variable that was typed as a number arrives as one.
  const idsIn = (list = "") =>
    String(list)
      .split(/[\s,]+/)
      .filter(Boolean);
  const repositoryIds = idsIn(env.TABLEREAD_ALLOWED_REPOSITORY_IDS);
  const ownerIds = idsIn(env.TABLEREAD_ALLOWED_OWNER_IDS);
  const issuer = env.TABLEREAD_OIDC_ISSUER?.trim().replace(/\/+$/, "") || GITHUB_ISSUER;
  return repositoryIds.length + ownerIds.length > 0 ? { issuer, repositoryIds, ownerIds } : undefined;
}

/** The host that a deployed Worker provides, with its settings from the Worker's variables. */
export function cloudflareHost(env: Env): Host {
  return {
    project: (name) => objectIn(env.PROJECTS, name),
    run: (id) => objectIn(env.RUNS, id),
    runner: (runId, index) => objectIn(env.RUNNERS, `${runId}-${index}`),
    openRelay: (runId, request) => (env.RUNS.getByName(runId) as unknown as { fetch: typeof fetch }).fetch(request),
    ofLength: (body, bytes) => body.pipeThrough(new FixedLengthStream(bytes)),
    transport: new CallManager(cloudflareTransport, cloudflareConnect),
    report: (error) => console.error(error),
    settings: {
      apiToken: env.TABLEREAD_API_TOKEN?.trim(),
      tracesToken: env.TABLEREAD_TRACES_TOKEN?.trim(),
      oidc: oidcOf(env),
      ownSecrets: [
        env.TABLEREAD_API_TOKEN,
        env.TABLEREAD_TRACES_TOKEN,
        env.TABLEREAD_SECRET_KEY,
        env.OPENAI_API_KEY,
      ].flatMap((value) => value?.trim() ?? []),
      activeRuns: Number(env.TABLEREAD_MAX_ACTIVE_RUNS) || LIMITS.activeRuns,
      secretKey: env.TABLEREAD_SECRET_KEY,
      model: { apiKey: env.OPENAI_API_KEY, baseUrl: env.OPENAI_BASE_URL },
      reachesPrivate: String(env.TABLEREAD_ALLOW_PRIVATE_NETWORK) === "true",
      // With the call to the Run, five trials make the six connections that may wait at once.
      trialsPerRunner: 5,
      // The Free plan allows 50.
      requestsPerAlarm: 48,
      isShared: true,
      watchMs: (Number(env.TABLEREAD_WATCH_SECONDS) || 15) * 1000,
    },
  };
}
