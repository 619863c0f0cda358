import * as z from "zod";
import type { ToolDefinition } from "../agents/agent-type.ts";
import type { Located } from "../language/located.ts";
import { parseAt } from "../language/parse.ts";
import { anyText, flag, json, map, text } from "../language/primitives.ts";
import type { Problems } from "../language/problems.ts";

const definition = z.object({
  name: text,
  description: anyText.nullish(),
  parameters: map(json).nullish(),
  inputSchema: map(json).optional(),
  input_schema: map(json).optional(),
  strict: flag.nullish(),
});

/** Reads a list of tools in either OpenAI form or MCP's, bare or as the answer to `tools/list`. */
export function readToolDefinitions(data: Located, problems: Problems): ToolDefinition[] | undefined {
  const list = data.isMap ? data.at("tools") : data;
  if (!list.isList) {
    problems.at(data, "tools must be a list of OpenAI or MCP tool definitions");
    return undefined;
  }
  const tools = new Map<string, ToolDefinition>();
  let whole = true;
  for (const item of list.items()) {
    const tool = parseAt(definition, item.at("function").isMap ? item.at("function") : item, problems);
    whole &&= tool !== undefined;
    if (!tool) continue;
    if (tools.has(tool.name)) problems.at(item, `the tool "${tool.name}" is defined twice`);
    tools.set(tool.name, {
      name: tool.name,
      description: tool.description ?? undefined,
      parameters: tool.parameters ?? tool.inputSchema ?? tool.input_schema,
      strict: tool.strict ?? undefined,
    });
  }
  return whole ? [...tools.values()] : undefined;
}
