import { type CompiledSuite, compileSuite } from "../../core/config/compile.ts";
import { digestsOf } from "../../core/config/digests.ts";
import type { FileContent } from "../../core/config/files.ts";
import { uploadedRepository } from "../../core/config/files.ts";
import { SECRET_NAME, withParts } from "../../core/config/secrets/credentials.ts";
import type { Plan } from "../../core/play/plan.ts";
import { whyNeedsClient } from "../../core/run/addresses.ts";
import { missingPrices } from "../../core/run/budget.ts";
import type { StartRequest } from "../../core/run/request.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { digest } from "../../core/util/digest.ts";
import { canonicalJson } from "../../core/util/json.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { RunRecord } from "./store.ts";

const SHORTEST_UNGUESSABLE = 16;

/** A start request with its project and its files filled in. */
export type Upload = StartRequest & { project: string; config: string; files: Record<string, FileContent> };

/**
 * A digest that tells one start request from another. It includes the variables, since even a key can select the agent.
 * A short password is left out, because it could be guessed from the digest, and so is what differs in a resent start.
 */
export function requestDigestOf({ secrets, relay_client: _, agents_started_at: __, ...request }: StartRequest): string {
  const variables = Object.entries(secrets).filter(
    ([name, value]) => value.length >= SHORTEST_UNGUESSABLE || !SECRET_NAME.test(name),
  );
  return digest(canonicalJson({ ...request, secrets: Object.fromEntries(variables) }));
}

/** Compiles an upload, or throws a 422 with its mistakes. `createdAt` is what the scenarios call `now`. */
export function compileUpload(upload: Upload, host: Host, createdAt: number): CompiledSuite {
  const { config, paths, suite, agent_id: agent, version, tags, names, trials, baseline, baseline_files } = upload;
  try {
    const compiled = compileSuite(
      { config, paths, suite, agent, version: version?.toString(), tags, names, trials, baseline },
      {
        repository: uploadedRepository(upload.files),
        baselineRepository: baseline_files && uploadedRepository(baseline_files),
        environment: upload.secrets,
        defaultEndpoint: host.settings.model,
        gradeOnly: upload.regrade_of !== undefined,
        startedAt: new Date(createdAt).toISOString(),
      },
    );
    return withAllSecrets(compiled, upload, host);
  } catch (error) {
    if (!(error instanceof InvalidInput)) throw error;
    throw new HttpError(
      422,
      "The files are invalid.",
      new Secrets(Object.values(upload.secrets)).redact(error.diagnostics),
    );
  }
}

/** Adds the host's own secrets, and those that the config does not read, which were sent only to be hidden. */
function withAllSecrets(compiled: CompiledSuite, { secrets }: Upload, host: Host): CompiledSuite {
  const unread = Object.entries(secrets).filter(([name]) => !Object.hasOwn(compiled.variables, name));
  const hidden = [...unread.flatMap(([, value]) => withParts(value)), ...(host.settings.ownSecrets ?? [])];
  return { ...compiled, secrets: [...new Set([...compiled.secrets, ...hidden])] };
}

/** The fields of the summary that say what a run tests. They never change. */
export function identityOf(
  runId: string,
  upload: Upload,
  compiled: CompiledSuite,
  fingerprints: string[],
): RunRecord["identity"] {
  const flags = { "--suite": upload.suite, "--agent": upload.agent_id, "--agent-version": upload.version?.toString() };
  return {
    run_id: runId,
    project: upload.project,
    config: upload.config,
    suite: compiled.suite,
    agent: compiled.agent,
    version: compiled.version ?? null,
    branch: upload.branch ?? null,
    base: upload.base ?? null,
    commit: upload.commit ?? null,
    ...digestsOf(compiled, { config: upload.config, revision: upload.revision }, fingerprints),
    seed: upload.seed ?? Math.floor(Math.random() * 1_000_000),
    rerun_flags: Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value])),
  };
}

/** Refuses a limit on cost if a model has no price, since the limit would never see what that model spends. */
export function requirePrices(plan: Plan): void {
  const problems = missingPrices(plan);
  if (problems.length > 0) throw new HttpError(422, "The request is invalid.", problems);
}

/** Refuses a run that needs a client and has none. */
export function requireClient(plan: Plan, relayClient: string | undefined, host: Host): void {
  const message = host.openRelay && relayClient === undefined && whyNeedsClient(plan);
  if (!message) return;
  throw new HttpError(422, "The request is invalid.", [{ message, hint: "start the run with the CLI or the Action" }]);
}
