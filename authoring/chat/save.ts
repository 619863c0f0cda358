import { existsSync, realpathSync } from "node:fs";
import { dirname, join, parse, resolve } from "node:path";
import { ClientError } from "../../client/client-error.ts";
import { isInside, pathFrom } from "../../client/locate.ts";
import { scenarioFromTranscript } from "../from-transcript.ts";
import { ProjectConfig } from "../project-config.ts";
import { finds, freePath, saveScenarios, toYaml } from "../scenario-files.ts";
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

/** Writes the talk so far as a scenario that is named after its file, and gives the path from `cwd`. */
export function saveChat({ options, stage, conversation, sent }: Chat, path?: string): string {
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
  const steps = script.map((step, index) => ({
    ...step,
    attach: sent[index]?.attach?.map((attached) => pathFrom(dirname(file), resolve(cwd, attached))),
  }));
  const { assertions, ...world } = rest;
  const yaml = toYaml([{ scenario, agent: options.agent, tags: options.tags, ...world, script: steps, assertions }]);
  return saveScenarios(options, yaml, file);
}
