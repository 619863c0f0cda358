// Reads an agent's tool definitions, in the forms in which model APIs, frameworks and voice platforms export them.
import * as z from "zod";
import type { ToolDefinition } from "../../types/messages.ts";
import { anyText, flag, text } from "../../util/field-schemas.ts";
import type { Problems } from "../problems.ts";
import type { Located } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";
import { readParameters } from "./parameters.ts";

/** The keys that hold a list of tools: most services', Retell's, Pydantic AI's and Gemini's. */
const LIST_KEYS = ["tools", "general_tools", "function_tools", "functionDeclarations", "function_declarations"];
/** The keys under which an item holds its definition: OpenAI's and Vapi's, Bedrock's and ElevenLabs'. */
const DEFINITION_KEYS = ["function", "toolSpec", "tool_config"];

const definition = z.object({ name: text, description: anyText.nullish(), strict: flag.nullish() });

/** Returns undefined if any definition is invalid. */
export function readToolDefinitions(data: Located, problems: Problems): ToolDefinition[] | undefined {
  const list = data.isList ? data : listIn(data);
  if (!list) {
    problems.at(data, "tools must be a list of OpenAI or MCP tool definitions");
    return undefined;
  }
  const tools = new Map<string, ToolDefinition>();
  let areAllValid = true;
  for (const item of list.items().flatMap(toolsIn)) {
    const tool = readTool(item, problems);
    areAllValid &&= tool !== undefined;
    if (!tool) continue;
    if (tools.has(tool.name)) problems.at(item, `the tool "${tool.name}" is defined twice`);
    tools.set(tool.name, tool);
  }
  return areAllValid ? [...tools.values()] : undefined;
}

function listIn(data: Located): Located | undefined {
  return LIST_KEYS.map((key) => data.at(key)).find(({ isList }) => isList);
}

/** An item of Gemini's list has no name, and is a group of tools. */
function toolsIn(item: Located): Located[] {
  return (item.at("name").isSet ? undefined : listIn(item)?.items()) ?? [item];
}

function readTool(item: Located, problems: Problems): ToolDefinition | undefined {
  // Vapi gives the model the `name` and `body` of such a tool, whatever its `function` says.
  const isApiRequest = item.at("type").value === "apiRequest" && item.at("name").isSet;
  const innerKey = isApiRequest ? undefined : DEFINITION_KEYS.find((key) => item.at(key).isMap);
  const keys = parseAt(definition, innerKey ? item.at(innerKey) : item, problems);
  if (!keys) return undefined;
  // A schema that is written beside the definition, and not in it, must not be lost.
  const entries = innerKey
    ? [...item.at(innerKey).entries(), ...item.without(innerKey).entries()]
    : item.without(...(isApiRequest ? ["function", "parameters"] : [])).entries();
  const read = readParameters(keys.name, entries, problems);
  const { name, description, strict } = keys;
  return read && { name, description: description ?? undefined, ...read, strict: strict ?? undefined };
}
