import * as z from "zod";
import { commonKeys, promptKeys, toolKeys } from "../../agents/common-config.ts";
import { findAgentType } from "../../agents/index.ts";
import { callsModel, configuredName, type PlannedAgent } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import type { ToolDefinition } from "../../types/messages.ts";
import { asList } from "../../util/json.ts";
import { placeholdersIn } from "../../util/templates.ts";
import { AGENT_LAYERS, type Compilation, resolvePart } from "../config.ts";
import { type HostAccess, withAccess } from "../models.ts";
import { readToolDefinitions } from "../tools/definitions.ts";
import { Located } from "../yaml/located.ts";
import { mergeAll } from "../yaml/merge.ts";
import { suggest } from "../yaml/problems.ts";
import { type RequestName, requestNamesOf } from "./rules.ts";

const declaration = z.object({
  variables: commonKeys.variables,
  signals: commonKeys.signals,
  only_tags: commonKeys.only_tags,
  ...promptKeys,
  ...toolKeys,
});

/** What scenarios are checked against. Reading it takes none of the agent's secrets. */
export interface DeclaredAgent {
  name: string;
  source: Located;
  prompt?: string;
  placeholders: { name: string; at: Span }[];
  tools?: ToolDefinition[];
  variables?: string[];
  onlyTags?: string[];
  requestNames: RequestName[];
}

/** The agent's settings with a version laid over them and then, for its voice key, its `voice` overrides. */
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
  const placeholders = placeholdersIn(prompt ?? "").map(({ name, offset }) => ({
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
    requestNames: requestNamesOf(source, problems),
  };
}

function spanInText(file: string, text: string, offset: number): Span {
  const before = text.slice(0, offset).split("\n");
  const source = text.split("\n")[before.length - 1] ?? "";
  return { file, line: before.length, column: (before.at(-1) ?? "").length + 1, source };
}

/** How to reach the agent. `start` is left out: it and its variables stay on the client. */
export function planAgent(agent: DeclaredAgent, host: HostAccess, compilation: Compilation): PlannedAgent | undefined {
  const type = findAgentType(agent.source.at("type").value);
  const settings = agent.source.without(...AGENT_LAYERS, "start", "prompt", "prompt_file", "tools", "tools_file");
  const config = type && resolvePart(type.schema, settings, compilation);
  if (!config) return undefined;
  const reachable = callsModel(config) ? withAccess(config, agent.source, host, compilation) : config;
  return { config: reachable, prompt: agent.prompt, tools: agent.tools };
}

/** What grading reads of an agent, with no way to reach it. */
export function planGradedAgent({ source }: DeclaredAgent, compilation: Compilation): PlannedAgent {
  const signals = source.at("signals").isSet ? resolvePart(commonKeys.signals, source.at("signals"), compilation) : {};
  const timeout_seconds = commonKeys.timeout_seconds.parse(undefined);
  return { config: { type: String(source.at("type").value), signals, timeout_seconds } };
}
