import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { Checkout } from "../../client/checkout.ts";
import { git } from "../../client/git.ts";
import { configIn, pathFrom, repositoryOf } from "../../client/locate.ts";
import type { Place } from "../../client/options.ts";
import { environmentOf } from "../../client/prepare.ts";
import { ProjectFiles } from "../../core/config/files.ts";
import { editorSchemas } from "../../core/config/schema/editor.ts";
import { FOLDER_PATTERN } from "../../core/config/selection.ts";
import { Problems } from "../../core/config/yaml/problems.ts";
import { InvalidInput } from "../../core/types/diagnostic.ts";
import { type Answers, type Ask, completeAnswers } from "./answers.ts";
import { configText, FIRST_PROMPT, PROMPT_FILE, SCHEMA_FOLDER } from "./config.ts";
import { create, extendIgnoreFile, type Written } from "./files.ts";
import { starterScenarios } from "./scenarios.ts";
import { PLACEHOLDER_ACTION, workflows } from "./workflows.ts";

export interface InitFlags extends Answers {
  action?: string;
}

/** Sets a project up in `cwd`, and says what is left for the user to do. It changes no file but `.gitignore`. */
export async function initProject(place: Place, flags: InitFlags, ask?: Ask) {
  const { action = PLACEHOLDER_ACTION } = flags;
  if (!/^([\w.-]+\/[\w./-]+@[\w./-]+|\.\/[\w./-]*)$/.test(action))
    throw new InvalidInput([{ message: `--action takes OWNER/REPOSITORY@REF, not "${action}"` }]);
  const folder = realpathSync(place.cwd);
  const root = repositoryOf(folder) ?? folder;
  const kept = configIn(folder);
  const configFile = kept ?? join(folder, "tableread.yaml");
  const project = { root, configFile, configPath: pathFrom(root, configFile) };
  const answers: Answers = kept ? {} : await completeAnswers(flags, { root, folder }, ask);

  const checkout = new Checkout(root);
  const directory = pathFrom(root, folder);
  const config = kept ? new ProjectFiles(checkout, new Problems()).single(project.configPath) : undefined;
  const namesModels = !kept || ["simulator", "judge"].every((role) => config?.at("models", role).isSet);
  const { OPENAI_API_KEY, OPENAI_BASE_URL } = environmentOf(project, place.env);
  const hasModel = Boolean(namesModels && (OPENAI_API_KEY || OPENAI_BASE_URL || answers.baseUrl));
  // A suite that is under way gets no starter back that its owner deleted.
  const hasSuite = kept && checkout.find(join(directory, "scenarios"), FOLDER_PATTERN).length > 0;
  const starters = Object.entries(starterScenarios(hasModel));
  const configured = configText(answers, folder);
  const needed = new Set(Array.from(configured.matchAll(/(?<!\$)\$\{(\w+)\}/g), ([, name = ""]) => name));
  const modelVariables = [
    OPENAI_API_KEY && "OPENAI_API_KEY",
    OPENAI_BASE_URL && !answers.baseUrl && "OPENAI_BASE_URL",
  ].filter((name): name is string => Boolean(name));
  const secrets = [...needed, ...modelVariables];
  const automation = workflows({ directory, branch: await defaultBranch(root), action, secrets });

  const inFolder = (path: string, text: string) => create(join(folder, path), text);
  const written: Written[] = [
    create(configFile, configured),
    ...(answers.model && !answers.promptFile ? [inFolder(PROMPT_FILE, FIRST_PROMPT)] : []),
    ...starters.flatMap(([path, text]) => (hasSuite && !existsSync(join(folder, path)) ? [] : inFolder(path, text))),
    ...Object.entries(editorSchemas()).map(([name, schema]) =>
      inFolder(join(SCHEMA_FOLDER, name), `${JSON.stringify(schema)}\n`),
    ),
    extendIgnoreFile(join(folder, ".gitignore")),
    ...Object.entries(automation).map(([path, text]) => create(join(root, path), text)),
  ];
  const made = (ending: string) => written.some((each) => each.action === "created" && each.file.endsWith(ending));
  const advice = [
    kept && (flags.url || flags.model) && "The config was kept, so the flags about the agent were not used.",
    made(PROMPT_FILE) && `Put your agent's prompt in ${PROMPT_FILE}.`,
    answers.model && !hasModel && "The agent is a model: set OPENAI_API_KEY or OPENAI_BASE_URL, here or in .env.",
    ...[...needed].map((name) => `Set ${name}, here or in .env, and as a secret of the repository.`),
    made(".yml") &&
      modelVariables.length > 0 &&
      `The workflows reach the model by ${modelVariables.join(" and ")}. Add the same to the repository's secrets.`,
    made("troll.yaml") &&
      !hasModel &&
      "The troll, the out-of-scope caller and the adversary need a model, so they are skipped. Each file says how to turn it on.",
    made(".yml") &&
      action === PLACEHOLDER_ACTION &&
      `In the workflows, replace ${PLACEHOLDER_ACTION} with the repository and ref of your copy of Tableread.`,
    made(".yml") && answers.start && "Add the steps that install your agent to the workflows, where a comment says so.",
  ];
  return { written, advice: advice.filter((line): line is string => Boolean(line)) };
}

/** The remote's own, or else the usual name that exists, or else that of a repository with no commit yet. */
async function defaultBranch(root: string): Promise<string> {
  const remote = await git(root, "symbolic-ref", "--short", "refs/remotes/origin/HEAD");
  const usual = await git(root, "branch", "--list", "--format=%(refname:short)", "main", "master");
  const name = remote?.replace(/^origin\//, "") || usual || (await git(root, "branch", "--show-current"));
  return name?.split("\n")[0] || "main";
}
