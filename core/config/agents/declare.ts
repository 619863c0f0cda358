import * as z from "zod";
import { commonKeys, promptKeys, toolKeys } from "../../agents/config.ts";
import { configuredName } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { ToolDefinition } from "../../types/messages.ts";
import { asList } from "../../util/json.ts";
import { placeholdersIn } from "../../util/templates.ts";
import { type Compilation, resolvePart } from "../compilation.ts";
import { suggest } from "../problems.ts";
import { readToolDefinitions } from "../tool-definitions/index.ts";
import { Located } from "../yaml/located.ts";
import { mergeAll } from "../yaml/merge.ts";
import { type Placeholder, requestPlaceholdersOf } from "./placeholders.ts";

const declaration = z.object({
  variables: commonKeys.variables,
  signals: commonKeys.signals,
  only_tags: commonKeys.only_tags,
  ...promptKeys,
  ...toolKeys,
});

/**
 * What the config says about an agent's prompt, tools and variables. Scenarios are validated against it, and reading it
 * needs none of the agent's secrets.
 */
export interface DeclaredAgent {
  name: string;
  source: Located;
  prompt?: string;
  /** The `{{name}}` placeholders of the prompt. */
  placeholders: Placeholder[];
  tools?: ToolDefinition[];
  variables?: string[];
  onlyTags?: string[];
  requestPlaceholders: Placeholder[];
}

/**
 * Returns an agent's settings, merged with those of `version`. If `key` is the agent's voice key, its `voice` overrides
 * are merged in last.
 */
export function findAgent(
  key: string,
  version: string | undefined,
  namedAt: Located | undefined,
  compilation: Compilation,
): Located | undefined {
  const name = compilation.config.at("agents", key).isSet ? key : configuredName(key);
  const agent = findVersion(name, version, namedAt, compilation);
  if (!agent || name === key) return agent;
  return new Located(mergeAll(agent, agent.at("voice")).without("voice").value, agent.position);
}

function findVersion(
  name: string,
  version: string | undefined,
  namedAt: Located | undefined,
  { config, problems }: Compilation,
) {
  const agents = new Map(config.at("agents").entries());
  const agent = agents.get(name);
  if (!agent) return void problems.at(namedAt, `the config has no agent "${name}"`, suggest(name, [...agents.keys()]));
  if (version === undefined) return agent;
  const versions = new Map(agent.at("versions").entries());
  const override = versions.get(version);
  if (override) return new Located(mergeAll(agent, override).value, agent.position);
  return void problems.at(
    agent.at("versions"),
    `the agent "${name}" has no version "${version}"`,
    suggest(version, [...versions.keys()]),
  );
}

/** Reads an agent's prompt, tools and variables from its settings, and from the files that they name. */
export function declareAgent(name: string, source: Located, compilation: Compilation): DeclaredAgent {
  const { files, problems } = compilation;
  const others = source.entries().flatMap(([key]) => (key in declaration.shape ? [] : [key]));
  const declared = resolvePart(declaration, source.without(...others), compilation) ?? {};
  for (const key of ["prompt", "tools"] as const) {
    if (declared[key] && declared[`${key}_file`])
      problems.at(source.at(`${key}_file`), `give "${key}" or "${key}_file", not both`);
  }

  const promptPath = declared.prompt_file && files.resolve(declared.prompt_file, source.at("prompt_file"));
  const prompt = promptPath ? files.text(promptPath, source.at("prompt_file")) : declared.prompt;
  if (promptPath && prompt?.trim() === "") problems.at(source.at("prompt_file"), `${promptPath} is empty`);
  const placeholders = [...firstUsesIn(prompt ?? "")].map(([name, offset]) => ({
    name,
    at: promptPath && prompt ? spanInText(promptPath, prompt, offset) : source.at("prompt").span,
  }));

  const toolsPath = declared.tools_file && files.resolve(declared.tools_file, source.at("tools_file"));
  const toolData = toolsPath ? files.single(toolsPath, source.at("tools_file")) : declared.tools && source.at("tools");
  const tools = toolData && readToolDefinitions(toolData, problems);
  const toolNames = tools?.map((tool) => tool.name);
  for (const [tool, where] of source.at("signals").entries()) {
    if (toolNames && !toolNames.includes(tool))
      problems.at(where, `the agent "${name}" has no tool "${tool}"`, suggest(tool, toolNames));
  }
  return {
    name,
    source,
    prompt,
    placeholders,
    tools,
    variables: declared.variables,
    onlyTags: declared.only_tags === undefined ? undefined : asList(declared.only_tags),
    requestPlaceholders: requestPlaceholdersOf(source, problems),
  };
}

/** The offset of each name's first placeholder. */
function firstUsesIn(prompt: string): Map<string, number> {
  const offsets = new Map<string, number>();
  for (const { name, offset } of placeholdersIn(prompt)) if (!offsets.has(name)) offsets.set(name, offset);
  return offsets;
}

function spanInText(file: string, text: string, offset: number): Span {
  const before = text.slice(0, offset).split("\n");
  const source = text.split("\n")[before.length - 1] ?? "";
  return { file, line: before.length, column: (before.at(-1) ?? "").length + 1, source };
}
