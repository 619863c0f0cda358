import type * as z from "zod";
import { type CompiledSuite, compileSuite } from "../../core/config/compile.ts";
import { digestsOf } from "../../core/config/digests.ts";
import type { FileContent } from "../../core/config/files.ts";
import { SECRET_NAME, withParts } from "../../core/config/secrets/credentials.ts";
import { uploadedRepository } from "../../core/config/uploaded-repository.ts";
import { type StartRequest, startRequest } from "../../core/run/request.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { digest } from "../../core/util/digest.ts";
import { canonicalJson, tryParseJson } from "../../core/util/json.ts";
import { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import { validationErrors } from "../validation-errors.ts";
import type { RunRecord } from "./run-store.ts";

export const DEFAULT_PROJECT = "default";
const SHORTEST_UNGUESSABLE = 16;

export type Upload = StartRequest & { project: string; config: string; files: Record<string, FileContent> };

export function readStartRequest(body: Uint8Array): StartRequest {
  return readRequest(startRequest, body);
}

export function readRequest<T>(schema: z.ZodType<T>, body: Uint8Array): T {
  const json = tryParseJson(new TextDecoder().decode(body));
  if (json === undefined) throw new HttpError(400, "The request's body is not JSON.");
  const parsed = schema.safeParse(json);
  if (parsed.success) return parsed.data;
  throw new HttpError(422, "The request is invalid.", validationErrors(json, schema));
}

/** A variable can choose the agent, and so can a key. Only a short password is left out: its digest would give it away. */
export function digestOf({ secrets, relay_client: _, ...request }: StartRequest): string {
  const variables = Object.entries(secrets).filter(
    ([name, value]) => value.length >= SHORTEST_UNGUESSABLE || !SECRET_NAME.test(name),
  );
  return digest(canonicalJson({ ...request, secrets: Object.fromEntries(variables) }));
}

export function compileUpload(upload: Upload, host: Host, createdAt: number): CompiledSuite {
  const { config, paths, suite, agent_id: agent, version, tags, names, trials, baseline, baseline_files } = upload;
  try {
    const compiled = compileSuite(
      { config, paths, suite, agent, version: version?.toString(), tags, names, trials, baseline },
      {
        repository: uploadedRepository(upload.files),
        earlier: baseline_files && uploadedRepository(baseline_files),
        environment: upload.secrets,
        host: host.settings.model,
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

/** Adds the host's own, and those that the run does not read: the agent holds them, and they were sent to be hidden. */
function withAllSecrets(compiled: CompiledSuite, { secrets }: Upload, host: Host): CompiledSuite {
  const unread = Object.entries(secrets).filter(([name]) => !Object.hasOwn(compiled.variables, name));
  const hidden = [...unread.flatMap(([, value]) => withParts(value)), ...(host.settings.ownSecrets ?? [])];
  return { ...compiled, secrets: [...new Set([...compiled.secrets, ...hidden])] };
}

export function identityOf(runId: string, upload: Upload, compiled: CompiledSuite): RunRecord["identity"] {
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
    ...digestsOf(compiled, { config: upload.config, revision: upload.revision }),
    seed: upload.seed ?? Math.floor(Math.random() * 1_000_000),
    rerun_flags: Object.entries(flags).flatMap(([flag, value]) => (value === undefined ? [] : [flag, value])),
  };
}
