// Reads the options of `run` and `grade`. The parts that have YAML's keys are left for the compiler to check.
import { statSync } from "node:fs";
import { resolve } from "node:path";
import * as z from "zod";
import { startRequest } from "../../core/run/request.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { parsedJson, parsedJsonObject } from "../../core/util/json.ts";
import { realPath } from "../project/locate.ts";
import { parseObject } from "./parse-object.ts";
import { problemAt } from "./places.ts";
import type { SentOptions } from "./thread-calls.ts";
import type { GradeOptions, RunOptions } from "./types.ts";

/** The schemas must have exactly the keys of the published types. The signal stays with the caller. */
type ShapeOf<Options> = Record<Exclude<keyof Options, "signal">, z.ZodType>;

const name = z.string().min(1).optional();
const flag = z.boolean().optional();
/** An empty list is refused, since a filter that came out empty would otherwise select everything. */
const names = z.array(z.string().min(1)).min(1).optional();
const part = parsedJsonObject.optional();
const common = { cwd: name, env: z.record(z.string(), z.string()), models: part, prices: part };
const request = startRequest.shape;

const runOptions = z.strictObject({
  ...common,
  scenarios: z.array(parsedJsonObject).min(1).optional(),
  agent: z.union([z.string().min(1), parsedJsonObject]).optional(),
  mocks: part,
  defaults: part,
  config: name,
  paths: names,
  suite: name,
  agentVersion: name,
  tags: names,
  names,
  trials: request.trials,
  parallelism: request.parallelism,
  failFast: flag,
  failOnAny: flag,
  reuse: flag,
  maxCost: request.max_cost,
  maxTokens: request.max_tokens,
  seed: request.seed,
  baseline: request.baseline,
  base: request.base,
  branch: request.branch,
  writeBaseline: flag,
  apiUrl: z.string().optional(),
  apiToken: z.string().optional(),
  project: request.project,
} satisfies ShapeOf<RunOptions>);
export type ReadRunOptions = ReturnType<typeof readRunOptions>;

const gradeOptions = z.strictObject({
  ...common,
  assertions: z.array(parsedJson).min(1),
  fixtures: z.strictObject({ now: parsedJson, history: parsedJson, variables: parsedJson }).partial().optional(),
  reports: z.array(z.literal("tool_calls")).optional(),
} satisfies ShapeOf<GradeOptions>);

export function readRunOptions(sent: SentOptions) {
  const options = read(runOptions, sent);
  const refuse = (keys: (keyof typeof options)[], message: string, hint?: string) =>
    keys.flatMap((key) => (options[key] ? problemAt([key], `"${key}" ${message}`, hint) : []));
  const hasAgent = typeof options.agent === "object";
  const problems = [
    ...(hasAgent
      ? refuse(["config", "suite"], "cannot be given with an agent object, which takes the config's place")
      : refuse(["models", "mocks", "defaults", "prices"], "needs an agent object", "or put it in the config file")),
    ...(options.scenarios ? refuse(["paths"], 'cannot be given with "scenarios"') : []),
    ...(hasAgent && options.baseline?.startsWith("git:")
      ? refuse(["baseline"], "cannot name a commit, since no commit holds an agent object", "name one of its versions")
      : []),
    ...(hasAgent || options.scenarios
      ? refuse(["base", "writeBaseline"], "needs the project's own config and scenarios, since objects have no history")
      : []),
  ];
  if (problems.length > 0) throw new InvalidInput(problems);
  return options;
}

export const readGradeOptions = (sent: SentOptions) => read(gradeOptions, sent);

function read<T extends { cwd?: string }>(schema: z.ZodType<T>, { json, processCwd }: SentOptions) {
  const options = parseObject(schema, JSON.parse(json), []);
  const cwd = resolve(processCwd, options.cwd ?? ".");
  if (!statSync(cwd, { throwIfNoEntry: false })?.isDirectory())
    throw new InvalidInput([problemAt(["cwd"], `${cwd} is not a folder`)]);
  return { ...options, cwd: realPath(cwd) };
}
