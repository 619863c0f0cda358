import { existsSync, realpathSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { ClientError } from "../../client/client-error.ts";
import { isInside, pathFrom } from "../../client/locate.ts";
import { scenarioFromTranscript, withoutEmpty } from "../from-transcript.ts";
import { secretNotes } from "../hidden-secrets.ts";
import { ProjectConfig } from "../project-config.ts";
import { finds, freePath, type Saved, saveScenarios, tagsFor, toYaml } from "../scenario-files.ts";
import { claimName, nameFrom } from "../scenario-names.ts";
import type { Chat } from "./chat.ts";
import type { ChatOptions } from "./stage.ts";

/** Refuses before the talk a path that would be refused after it, when the talk would be lost. */
export function checkSavePath(path: string, options: ChatOptions): void {
  const config = new ProjectConfig(options);
  const { root } = config.project;
  const file = resolve(realpathSync(options.cwd), path);
  if (!isInside(root, file)) throw new ClientError(`${path} is outside the project.`);
  if (existsSync(file)) throw new ClientError(`${path} already exists, and is never overwritten. Choose another file.`);
  if (!config.suites().some((suite) => finds(config, suite, pathFrom(root, file))))
    throw new ClientError(`No suite would find ${path}. Choose a path that a suite's "scenarios" match.`);
}

/** Writes the talk so far as a scenario that is named after its file. */
export function saveChat({ options, stage, conversation, sent }: Chat, path?: string): Saved {
  const { transcript } = conversation.state;
  if (transcript.length === 0) throw new ClientError("Nothing has been said, so there is nothing to save.");
  const config = new ProjectConfig(options);
  const cwd = realpathSync(options.cwd);
  const unused = freePath(config, config.suite(), "chat") ?? "chat.yaml";
  const file = path === undefined ? join(config.project.root, unused) : resolve(cwd, path);
  const { scenario, script, ...rest } = scenarioFromTranscript(transcript, {
    name: claimName(nameFrom(parse(file).name), config.scenarioNames()),
    variables: conversation.redact(options.variables),
    now: stage.scenario.now,
  });
  const { root } = config.project;
  const attached = sent.map(({ attach = [] }) => attach);
  const leftOut = [...new Set(attached.flat())].filter((each) => !isInProject(root, resolve(cwd, each)));
  const steps = script.map((step, index) => {
    const kept = attached[index]?.filter((each) => !leftOut.includes(each));
    return { ...step, ...withoutEmpty({ attach: kept?.map((each) => pathFrom(dirname(file), resolve(cwd, each))) }) };
  });
  const { assertions, ...world } = rest;
  const choices = withoutEmpty({ agent: options.agent, tags: tagsFor(config.suite(), options.tags) });
  const talk = { scenario, ...choices, ...world, script: steps, assertions };
  const saved = saveScenarios(options, toYaml([talk]), file);
  const omissions = leftOut.map(
    (each) => `${each} was left out, since it is no file of the project. Copy it in, and add it with \`attach\`.`,
  );
  return { ...saved, notes: [...omissions, ...secretNotes([talk]), ...saved.notes] };
}

/** A talk may attach any file, but a scenario only one of these. */
function isInProject(root: string, file: string): boolean {
  return isInside(root, file) && existsSync(file) && isInside(root, realpathSync(file));
}
