import { existsSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseEnv } from "node:util";
import { globSync } from "tinyglobby";
import { Problems } from "../core/language/problems.ts";
import { type CompiledSuite, compileSuite } from "../core/suite/compile.ts";
import type { FileContent } from "../core/suite/files.ts";
import { GIT_PREFIX } from "../core/suite/live-baseline.ts";
import { FOLDER_PATTERN, type SuiteRequest } from "../core/suite/selection.ts";
import { nearest } from "../core/text.ts";
import { Checkout } from "./checkout.ts";
import { Commit } from "./commit.ts";
import { isInside, locateProject, type Project, pathFrom } from "./locate.ts";
import type { Connection, Environment, Place, Selection } from "./options.ts";

export interface PreparedSuite {
  project: Project;
  request: SuiteRequest;
  compiled: CompiledSuite;
  files: Record<string, FileContent>;
  baselineFiles?: Record<string, FileContent>;
  environment: Environment;
}

/** Reads and checks a suite here first, to know what to upload and to refuse bad input before anything starts. */
export function prepareSuite(options: Place & Selection & Connection, checkOnly = false): PreparedSuite {
  const project = locateProject(options);
  const environment = environmentOf(project, options.env);
  const { suite, agent, version, tags, names, trials, baseline } = options;
  const paths = options.paths?.length ? findPaths(options.paths, options.cwd, project) : undefined;
  const request = { config: project.configPath, paths, suite, agent, version, tags, names, trials, baseline };
  const earlier = baseline?.startsWith(GIT_PREFIX)
    ? new Commit(project.root, baseline.slice(GIT_PREFIX.length))
    : undefined;
  const checkout = new Checkout(project.root);
  const host = options.apiUrl ? "unknown" : {};
  const compiled = compileSuite(request, {
    repository: checkout,
    earlier,
    environment,
    host,
    startedAt: new Date().toISOString(),
    checkOnly,
    gradeOnly: options.gradeOnly,
  });
  return { project, request, compiled, files: checkout.filesRead, baselineFiles: earlier?.filesRead, environment };
}

/** The process's own variables win over those of a `.env` beside the config. */
export function environmentOf(project: Project, env: Environment): Environment {
  const file = join(dirname(project.configFile), ".env");
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return env;
  const set = Object.entries(env).filter(([, value]) => value);
  return { ...parseEnv(new TextDecoder().decode(readFileSync(file))), ...Object.fromEntries(set) };
}

function findPaths(paths: string[], cwd: string, project: Project): string[] {
  const problems = new Problems();
  const from = realpathSync(cwd);
  const files = paths.flatMap((path) => {
    const found = expand(path, from).filter((file) => file !== project.configFile);
    if (found.length === 0) {
      const match = nearest(
        path,
        globSync(FOLDER_PATTERN, { cwd: join(from, dirname(path)), deep: 1 }).map((name) => join(dirname(path), name)),
      );
      problems.at(undefined, `no scenario file matches "${path}"`, match && `did you mean ${match}?`);
    }
    if (found.some((file) => !isInside(project.root, file)))
      problems.at(undefined, `"${path}" is outside the repository`);
    return found.sort();
  });
  problems.throwIfAny();
  return [...new Set(files.map((file) => pathFrom(project.root, file)))];
}

function expand(path: string, cwd: string): string[] {
  const options = { absolute: true, expandDirectories: false, ignore: ["**/node_modules/**"] };
  if (!existsSync(resolve(cwd, path))) return globSync(path, { ...options, cwd });
  const file = realpathSync(resolve(cwd, path));
  return statSync(file).isDirectory() ? globSync(FOLDER_PATTERN, { ...options, cwd: file }) : [file];
}
