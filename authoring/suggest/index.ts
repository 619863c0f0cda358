import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import * as z from "zod";
import { ClientError } from "../../client/client-error.ts";
import { type HistoryOptions, loadRun } from "../../client/history.ts";
import { locateProject } from "../../client/locate.ts";
import type { RunOptions } from "../../client/options.ts";
import { prepareSuite } from "../../client/prepare.ts";
import { todaysDigests } from "../../client/revision.ts";
import { declareAgent } from "../../core/config/agents/index.ts";
import { type ParsedAnswer, strictSchema } from "../../core/llm/ask-json.ts";
import { configuredName } from "../../core/play/plan.ts";
import type { ToolDefinition } from "../../core/types/messages.ts";
import { isOver, type RunResult, type ScenarioResult } from "../../core/types/run.ts";
import type { JsonObject } from "../../core/util/json.ts";
import { askModel } from "../ask-model.ts";
import { ProjectConfig } from "../project-config.ts";
import { applyEdits, storedLike } from "./edits.ts";
import { SUGGEST_PROMPT } from "./prompt.ts";

export type SuggestOptions = HistoryOptions & Pick<RunOptions, "agent" | "maxCost" | "maxTokens">;

/** A run's failures, and the prompt that may be to blame. */
export interface Failed {
  run: RunResult;
  /** What plays that run's scenarios again. */
  played: RunOptions;
  agent: string;
  scenarios: ScenarioResult[];
  promptFile: string;
  prompt: string;
  tools?: ToolDefinition[];
  notes: string[];
}

export interface Suggestion {
  run_id: string;
  agent: string;
  prompt_file: string;
  reason: string;
  /** Empty when the model thinks that the prompt is not at fault. */
  diff: string;
  /** The whole prompt with the change made. */
  prompt: string;
  notes: string[];
}

const SHOWN = { scenarios: 12, checks: 10, entries: 40, characters: 800, passing: 100 };
const UNMEASURED = "How good suggestions are has not been measured. Read this one before you adopt it.";

const answer = z.object({ reason: z.string(), edits: z.array(z.object({ find: z.string(), replace: z.string() })) });

export async function loadFailures(options: SuggestOptions, id?: string): Promise<Failed> {
  const run = await loadRun(options, id);
  const { root, configFile, configPath } = locateProject(options);
  if (run.config !== configPath)
    throw new ClientError(`The run ${run.run_id} is of ${run.config}. Name it with --config.`);
  if (!isOver(run.status)) throw new ClientError(`The run ${run.run_id} has not finished.`);
  const failing = run.scenarios.filter(({ failed_trials }) => failed_trials > 0);
  const isWanted = ({ agent }: ScenarioResult) => !options.agent || configuredName(agent) === options.agent;
  const agent = failing.find(isWanted)?.agent ?? options.agent;
  const scenarios = failing.filter((scenario) => scenario.agent === agent);
  if (agent === undefined || scenarios.length === 0) {
    const whose = agent === undefined ? "" : ` of the agent "${agent}"`;
    const errors = run.errored > 0 ? " Errored trials say nothing of the prompt." : "";
    throw new ClientError(`The run ${run.run_id} has no failure${whose}, so there is nothing to fix.${errors}`);
  }
  const { paths, baseline: _, ...selection } = run.selection ?? {};
  const played = {
    ...options,
    ...selection,
    config: configFile,
    suite: run.suite,
    agent: selection.agent,
    paths: paths?.map((path) => join(root, path)),
  };
  const prepared = prepareSuite(played, true);
  const source = prepared.compiled.agentSources.get(agent);
  if (!source) throw new ClientError(`The suite "${run.suite}" no longer plays the agent "${agent}".`);
  const { compilation } = new ProjectConfig(played);
  const { prompt, tools } = declareAgent(agent, source, compilation);
  const named = compilation.variables.expand(source.at("prompt_file"), undefined);
  const promptFile = named.isSet ? compilation.files.resolve(String(named.value), named) : undefined;
  if (!promptFile || !prompt) {
    throw new ClientError(
      prompt
        ? `The prompt of the agent "${agent}" is written in the config. Move it to a file, named by "prompt_file".`
        : `The agent "${agent}" has no prompt to change. That takes an agent of type openai with a "prompt_file".`,
    );
  }
  const notes = [
    (await todaysDigests(prepared, {})).agent_digest !== run.agent_digest && "The checkout has changed since this run.",
    scenarios.length < failing.length &&
      `Only the failures of the agent "${agent}" were read. --agent chooses another.`,
    scenarios.length > SHOWN.scenarios &&
      `The model saw the first ${SHOWN.scenarios} of ${scenarios.length} failing scenarios.`,
  ];
  return { run, played, agent, scenarios, promptFile, prompt, tools, notes: notes.filter((note) => note !== false) };
}

/** Asks a model for edits. The diff is worked out here, from edits that are known to apply. Nothing is written. */
export async function suggestChange(failed: Failed, signal?: AbortSignal): Promise<Suggestion> {
  const { run, played, agent, promptFile, prompt, notes } = failed;
  const read = (json: JsonObject): ParsedAnswer<{ reason: string; prompt: string }> => {
    const { data } = answer.safeParse(json);
    if (!data) return { complaint: 'The answer needs a "reason", and "edits" that each have "find" and "replace".' };
    const edited = data.edits.length > 0 ? applyEdits(prompt, data.edits) : { value: prompt };
    return "value" in edited ? { value: { reason: data.reason, prompt: edited.value } } : edited;
  };
  const question = { system: SUGGEST_PROMPT, user: JSON.stringify(caseOf(failed)), schema: strictSchema(answer), read };
  // A diff applies only to the file's own bytes.
  const stored = readFileSync(join(locateProject(played).root, promptFile), "utf8");
  const change = await askModel(played, question, signal);
  const changed = storedLike(stored, change.prompt);
  const patch = createTwoFilesPatch(`a/${promptFile}`, `b/${promptFile}`, stored, changed, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
  const diff = change.prompt === prompt ? "" : new ProjectConfig(played).redact(patch);
  return { run_id: run.run_id, agent, prompt_file: promptFile, ...change, diff, notes: [...notes, UNMEASURED] };
}

function caseOf({ run, agent, scenarios, prompt, tools }: Failed) {
  const failures = scenarios.slice(0, SHOWN.scenarios).map(({ name, description, trials }) => {
    const trial = trials.find(({ status }) => status === "failed");
    const checks = trial?.checks.filter(({ status }) => status === "failed").slice(0, SHOWN.checks);
    return {
      scenario: name,
      description,
      checks: checks?.map(({ assertion, message, expected, actual, turn }) => ({
        assertion,
        message,
        expected,
        actual,
        turn,
      })),
      conversation: trial?.transcript.slice(-SHOWN.entries).map(shortened),
    };
  });
  const passing = run.scenarios.filter((scenario) => scenario.agent === agent && scenario.status === "passed");
  return {
    prompt,
    tools,
    failures,
    passing: passing.slice(0, SHOWN.passing).map(({ name, description }) => description ?? name),
  };
}

function shortened(entry: object) {
  const fields = Object.entries(entry).map(([key, value]) => {
    const text = typeof value === "string" ? value : (JSON.stringify(value) ?? "");
    return [key, text.length > SHOWN.characters ? `${text.slice(0, SHOWN.characters).toWellFormed()}…` : value];
  });
  return Object.fromEntries(fields);
}
