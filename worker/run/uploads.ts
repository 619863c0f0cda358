import { type FileContent, ProjectFiles, uploadedRepository } from "../../core/config/files.ts";
import { Problems } from "../../core/config/problems.ts";
import { DEFAULT_SUITE } from "../../core/config/selection.ts";
import type { StartRequest } from "../../core/run/request.ts";
import { DEFAULT_PROJECT } from "../../core/run/request.ts";
import type { RunSummary } from "../../core/types/run.ts";
import { own } from "../../core/util/json.ts";
import type { Secrets } from "../../core/util/secrets.ts";
import type { Host } from "../host.ts";
import { HttpError } from "../http-error.ts";
import type { Principal } from "../principal.ts";
import type { UploadQuery } from "../project/object.ts";
import type { Upload } from "./compile.ts";

type Files = Record<string, FileContent>;
/**
 * An upload as it is stored. A file that holds a secret is null: with the secret masked, it would test something else.
 */
export type StoredFiles = Record<string, FileContent | null>;

export function withoutSecrets(files: Files, secrets: Secrets): StoredFiles {
  if (secrets.redact(files) === files) return files;
  return Object.fromEntries(
    Object.entries(files).map(([path, content]) => {
      const file = { [path]: content };
      const masked = secrets.redact(file);
      return masked === file ? [path, content] : [Object.keys(masked)[0], null];
    }),
  );
}

/** The files as they were uploaded. Those that were not stored must be `resent`, in the request's `field`. */
export function restoreFiles(stored: StoredFiles, field: "files" | "baseline_files", resent?: Files): Files {
  const files = Object.entries(stored).map(([path, content]) => [path, content ?? own(resent, path)] as const);
  const missing = files.filter(([, content]) => content === undefined);
  if (missing.length === 0) return Object.fromEntries(files) as Files;
  const hint = `send \`${field}\`, or keep the secret in a variable and out of the file`;
  const problems = missing.map(([file]) => ({ file, message: `${file} holds a secret, so it was not stored`, hint }));
  throw new HttpError(422, "The stored files are incomplete.", problems);
}

/** Fills in a request's files. Without any, it takes them and their commit from the latest upload for its suite. */
export async function withFiles(request: StartRequest, principal: Principal, host: Host): Promise<Upload> {
  const project = request.project ?? DEFAULT_PROJECT;
  if (request.files) return { ...request, project, files: request.files, config: request.config ?? "tableread.yaml" };
  // A workflow's commit comes from its token, so it does not select an upload.
  const commit = principal.kind === "operator" ? request.commit : undefined;
  let { suite } = request;
  let latest = await latestUpload(project, { config: request.config, suite, branch: request.branch, commit }, host);
  const { config, branch } = latest.run;
  const wanted = suite ?? defaultSuiteOf(latest.files, config);
  if (wanted !== latest.run.suite) {
    suite = wanted;
    latest = await latestUpload(project, { config, suite, branch: branch ?? undefined, commit }, host);
  }
  return {
    ...request,
    project,
    files: restoreFiles(latest.files, "files"),
    config,
    suite,
    branch: latest.run.branch ?? undefined,
    commit: latest.run.commit ?? undefined,
  };
}

async function latestUpload(project: string, query: UploadQuery, host: Host) {
  const run: RunSummary | undefined = await host.project(project).latestUpload(query);
  const files = run && (await host.run(run.run_id).files());
  if (run && files) return { run, files };
  const { suite, branch, commit } = query;
  const wanted = [
    suite && `for the suite "${suite}"`,
    branch ? `from the branch "${branch}"` : "from a branch",
    commit && `at the commit ${commit}`,
  ];
  const elsewhere = project === DEFAULT_PROJECT ? ". The Action uploads to the project github:REPOSITORY_ID" : "";
  throw new HttpError(422, "There is nothing to run.", [
    {
      message: `the project "${project}" has no upload ${wanted.filter(Boolean).join(" ")}`,
      hint: `send \`files\`, or run the suite once with the CLI or the Action${elsewhere}`,
    },
  ]);
}

function defaultSuiteOf(stored: StoredFiles, config: string): string {
  const repository = uploadedRepository(restoreFiles({ [config]: own(stored, config) ?? null }, "files"));
  const suites = new ProjectFiles(repository, new Problems()).single(config)?.at("suites");
  return suites?.entries()[0]?.[0] ?? DEFAULT_SUITE;
}
