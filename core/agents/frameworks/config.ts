// This folder holds what the types for frameworks share: ../ai-sdk, ../langgraph, ../adk and ../mastra.
import { json, map } from "../../util/field-schemas.ts";
import { isObject, type JsonObject, own } from "../../util/json.ts";
import type { AgentInput } from "../agent-type.ts";
import { type CommonConfig, commonKeys, serviceKeys, toolKeys } from "../config.ts";
import { requestBody } from "../http/request.ts";

/** The keys of every framework's type, besides `type`, `url` and `agent`. */
export const frameworkKeys = {
  request: map(json)
    .optional()
    .describe("These fields are merged into the body of each turn's request. Their strings may contain `{{name}}`."),
  ...commonKeys,
  ...toolKeys,
  ...serviceKeys,
};

export type FrameworkConfig = CommonConfig & { url: string; agent?: string; request?: JsonObject };

/** The config's `request`, filled in for this turn. */
export function extraFields({ request = {} }: FrameworkConfig, input: AgentInput): JsonObject {
  return requestBody(request, input) as JsonObject;
}

/** Merges maps at every depth. Any other value in `extra` replaces the one in `base`. */
export function merged(base: JsonObject, extra: JsonObject): JsonObject {
  const entries = Object.entries(extra).map(([key, value]) => {
    const before = own(base, key);
    return [key, isObject(before) && isObject(value) ? merged(before, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}
