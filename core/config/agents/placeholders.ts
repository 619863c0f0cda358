import { responseMapping, sessionSelectors } from "../../agents/http/mapping.ts";
import { TURN_FIELDS } from "../../agents/http/request.ts";
import { isSessionName, sessionName } from "../../agents/session.ts";
import { conversationScope } from "../../play/connection.ts";
import { type Scenario, scopeOf } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import { lookUp, placeholdersIn } from "../../util/templates.ts";
import type { Compilation } from "../compilation.ts";
import { type Problems, suggest } from "../problems.ts";
import type { Located } from "../yaml/located.ts";
import type { DeclaredAgent } from "./declare.ts";

/** A `{{name}}` in an agent's prompt, URL, headers or request, which each scenario has to set. */
export interface Placeholder {
  name: string;
  at: Span;
}

/**
 * Lists the placeholders of an agent's requests that depend on the scenario, and validates the `{{session.…}}` ones.
 */
export function requestPlaceholdersOf(agent: Located, problems: Problems): Placeholder[] {
  const capturedBySetup = agent
    .at("setup", "response")
    .entries()
    .map(([key]) => sessionName(key));
  const session = responseMapping.shape.session.safeParse(agent.at("response", "session").value);
  const capturedByAny = [
    ...capturedBySetup,
    ...(session.success ? Object.keys(sessionSelectors(session.data)) : ["session"]),
  ];
  const requests = [
    { request: agent.at("setup"), captured: [] },
    { request: agent, captured: capturedByAny },
    { request: agent.at("teardown"), captured: capturedByAny },
  ];
  const placeholders: Placeholder[] = [];
  for (const { request, captured } of requests) {
    for (const key of ["url", "headers", "query", "request"]) {
      const turnFields = request === agent && key === "request" ? TURN_FIELDS : [];
      request.at(key).mapStrings((text, where) => {
        for (const { name } of placeholdersIn(text)) {
          if (isSessionName(name)) checkCaptured(name, captured, where, problems);
          else if (!turnFields.includes(name.split(".")[0] ?? "")) placeholders.push({ name, at: where.span });
        }
      });
    }
  }
  return placeholders;
}

function checkCaptured(name: string, captured: string[], where: Located, problems: Problems): void {
  if (captured.some((known) => `${name}.`.startsWith(`${known}.`) || known.startsWith(`${name}.`))) return;
  const hint = suggest(name, captured) ?? 'capture it in the "response" of "setup", or in "response.session"';
  problems.at(where, `nothing captures {{${name}}} before this request`, hint);
}

/** Checks that the scenario sets every placeholder in the agent's requests. */
export function checkRequestPlaceholders(scenario: Scenario, agent: DeclaredAgent, compilation: Compilation): void {
  const scope = conversationScope(scenario, { conversationId: "" });
  for (const { name, at } of agent.requestPlaceholders) {
    if (lookUp(scope, name) !== undefined) continue;
    const variables = Object.keys(scenario.variables).map((variable) => `variables.${variable}`);
    const known = [...Object.keys(scope.values), ...variables, ...TURN_FIELDS];
    const hint = TURN_FIELDS.includes(name)
      ? 'only the agent\'s own "request" can read it'
      : unsetPlaceholderHint(name, known, scenario, compilation);
    compilation.problems.add({ ...at, message: `the request reads {{${name}}}, which is not set`, hint });
  }
}

/** Checks that the scenario sets every placeholder in the agent's prompt. */
export function checkPromptPlaceholders(scenario: Scenario, agent: DeclaredAgent, compilation: Compilation): void {
  const scope = scopeOf(scenario);
  for (const { name, at } of agent.placeholders) {
    if (lookUp(scope, name) !== undefined) continue;
    const hint = unsetPlaceholderHint(name, Object.keys(scope.values), scenario, compilation);
    compilation.problems.add({ ...at, message: `the prompt reads {{${name}}}, which is not set`, hint });
  }
}

function unsetPlaceholderHint(name: string, known: string[], scenario: Scenario, { variableHint }: Compilation) {
  const howToSet = variableHint ?? `the scenario "${scenario.name}" does not set it in fixtures.variables`;
  return `${howToSet}; ${suggest(name, known)}`;
}
