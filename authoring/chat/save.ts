import { existsSync } from "node:fs";
import { dirname, join, parse } from "node:path";
import { isInside, pathFrom, realPath, resolveIn } from "../../client/project/locate.ts";
import { ClientError } from "../../client/types.ts";
import { nameFrom, redactionNotes, reserveName, tagsFor, toYaml, withoutEmpty } from "../shared/draft.ts";
import { scenarioFromTranscript } from "../shared/from-transcript.ts";
import { ProjectConfig } from "../shared/project-config.ts";
import { freePath, type SavedFile, saveScenarios } from "../shared/scenario-files.ts";
import type { Chat } from "./index.ts";

/** Saves the conversation so far as a scenario that is named after its file. */
export function saveChat({ options, compiled, trial, sent }: Chat, path?: string): SavedFile {
  const { transcript } = trial.state;
  if (transcript.length === 0) throw new ClientError("Nothing has been said, so there is nothing to save.");
  const config = new ProjectConfig(options);
  const { root } = config.project;
  const fileAt = (given: string) => resolveIn(root, options.cwd, given);
  const file = path === undefined ? join(root, freePath(config, config.suite(), "chat") ?? "chat.yaml") : fileAt(path);
  const {
    scenario: name,
    script,
    assertions,
    ...settings
  } = scenarioFromTranscript(transcript, {
    wasPlayed: true,
    name: reserveName(nameFrom(parse(file).name), config.scenarioNames()),
    variables: trial.redact(options.variables),
    now: compiled.scenario.now,
  });

  // A chat may attach any file, but a scenario only the project's own.
  const attached = sent.map(({ attach = [] }) => attach);
  const leftOut = [...new Set(attached.flat())].filter((each) => !isInProject(root, fileAt(each)));
  const steps = script.map((step, index) => {
    const kept = attached[index]?.filter((each) => !leftOut.includes(each));
    return { ...step, ...withoutEmpty({ attach: kept?.map((each) => pathFrom(dirname(file), fileAt(each))) }) };
  });

  const selection = withoutEmpty({ agent: options.agent, tags: tagsFor(config.suite(), options.tags) });
  const scenario = { scenario: name, ...selection, ...settings, script: steps, assertions };
  const saved = saveScenarios(options, toYaml([scenario]), file);
  const omissions = leftOut.map(
    (each) => `${each} was left out, because it is outside the project. Copy it in, and add it with \`attach\`.`,
  );
  return { ...saved, notes: [...omissions, ...redactionNotes([scenario]), ...saved.notes] };
}

function isInProject(root: string, file: string): boolean {
  return isInside(root, file) && existsSync(file) && isInside(root, realPath(file));
}
