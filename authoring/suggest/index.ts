import { readFileSync } from "node:fs";
import { join } from "node:path";
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from "diff";
import * as z from "zod";
import { locateProject } from "../../client/project/locate.ts";
import { prepareSuite } from "../../client/project/prepare.ts";
import { type ParsedAnswer, strictSchema } from "../../core/llm/ask-json.ts";
import type { JsonObject } from "../../core/util/json.ts";
import { askModel } from "../shared/ask-model.ts";
import { ProjectConfig } from "../shared/project-config.ts";
import { rerunOptions } from "./apply.ts";
import { applyEdits, withFileFormatOf } from "./edits.ts";
import { loadFailures, type RunFailures, type SuggestOptions } from "./failures.ts";
import { describeFailures, SUGGEST_PROMPT } from "./prompt.ts";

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

const UNMEASURED = "The quality of suggestions has not been measured. Read this one before you adopt it.";

const answerSchema = z.object({
  reason: z.string(),
  edits: z.array(z.object({ find: z.string(), replace: z.string() })),
});

/**
 * Loads a run's failures and asks a model for a change. It writes nothing.
 * `shown` is the suggestion as the user gets it, without the whole prompt.
 */
export async function suggestForRun(
  options: SuggestOptions,
  id: string | undefined,
  { willApply, signal }: { willApply?: boolean; signal?: AbortSignal },
) {
  const failures = await loadFailures(options, id);
  // Find out that the suite cannot run before paying for the model's answer.
  if (willApply) prepareSuite(rerunOptions(failures));
  const suggestion = await suggestChange(failures, signal);
  const { prompt: _, ...shown } = suggestion;
  return { failures, suggestion, shown };
}

/** Asks a model for edits. The diff is worked out here, from edits that are known to apply. */
async function suggestChange(failures: RunFailures, signal?: AbortSignal): Promise<Suggestion> {
  const { run, runOptions, agent, promptFile, prompt, notes } = failures;
  const read = (json: JsonObject): ParsedAnswer<{ reason: string; prompt: string }> => {
    const { data } = answerSchema.safeParse(json);
    if (!data) return { problem: 'The answer needs a "reason", and "edits" that each have "find" and "replace".' };
    const edited = data.edits.length > 0 ? applyEdits(prompt, data.edits) : { value: prompt };
    return "value" in edited ? { value: { reason: data.reason, prompt: edited.value } } : edited;
  };
  const question = {
    system: SUGGEST_PROMPT,
    user: JSON.stringify(describeFailures(failures)),
    schema: strictSchema(answerSchema),
    read,
  };
  // The diff is made from the file's own bytes, or it would not apply.
  const stored = readFileSync(join(locateProject(runOptions).root, promptFile), "utf8");
  const change = await askModel(runOptions, question, signal);
  const changed = withFileFormatOf(stored, change.prompt);
  const patch = createTwoFilesPatch(`a/${promptFile}`, `b/${promptFile}`, stored, changed, undefined, undefined, {
    context: 3,
    headerOptions: FILE_HEADERS_ONLY,
  });
  const diff = change.prompt === prompt ? "" : new ProjectConfig(runOptions).redact(patch);
  return { run_id: run.run_id, agent, prompt_file: promptFile, ...change, diff, notes: [...notes, UNMEASURED] };
}
