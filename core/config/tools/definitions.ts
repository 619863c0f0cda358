import * as z from "zod";
import type { ToolDefinition } from "../../types/messages.ts";
import { anyText, flag, json, map, text } from "../../util/field-schemas.ts";
import type { Located } from "../yaml/located.ts";
import { parseAt } from "../yaml/parse.ts";
import type { Problems } from "../yaml/problems.ts";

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
