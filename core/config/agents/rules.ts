import { responseMapping, sessionSelectors } from "../../agents/http/mapping.ts";
import { TURN_FIELDS } from "../../agents/http/request.ts";
import { isSessionName, sessionName } from "../../agents/session.ts";
import { conversationScope } from "../../play/connection.ts";
import type { Scenario } from "../../play/plan.ts";
import type { Span } from "../../types/diagnostic.ts";
import { lookUp, placeholdersIn } from "../../util/templates.ts";
import type { Located } from "../yaml/located.ts";
import { type Problems, suggest } from "../yaml/problems.ts";
import type { DeclaredAgent } from "./index.ts";

/** A name in a URL, header or request that each scenario has to supply. */
export interface RequestName {
  name: string;
  at: Span;
}

/** Checks the `{{session.…}}` names of an agent's requests, and gives the names that depend on the scenario. */
export function requestNamesOf(agent: Located, problems: Problems): RequestName[] {
  const ofSetup = agent
    .at("setup", "response")
    .entries()
    .map(([key]) => sessionName(key));
  const session = responseMapping.shape.session.safeParse(agent.at("response", "session").value);
  const ofAll = [...ofSetup, ...(session.success ? Object.keys(sessionSelectors(session.data)) : ["session"])];
  const owners = [
    { owner: agent.at("setup"), captured: [] },
    { owner: agent, captured: ofAll },
    { owner: agent.at("teardown"), captured: ofAll },
  ];
  const names: RequestName[] = [];
  for (const { owner, captured } of owners) {
    for (const key of ["url", "headers", "query", "request"]) {
      const ofTurn = owner === agent && key === "request" ? TURN_FIELDS : [];
      owner.at(key).mapStrings((text, where) => {
        for (const { name } of placeholdersIn(text)) {
          if (isSessionName(name)) checkCaptured(name, captured, where, problems);
          else if (!ofTurn.includes(name.split(".")[0] ?? "")) names.push({ name, at: where.span });
        }
      });
    }
  }
  return names;
}

function checkCaptured(name: string, captured: string[], where: Located, problems: Problems): void {
  if (captured.some((known) => `${name}.`.startsWith(`${known}.`) || known.startsWith(`${name}.`))) return;
  const hint = suggest(name, captured) ?? 'capture it in the "response" of "setup", or in "response.session"';
  problems.at(where, `nothing captures {{${name}}} before this request`, hint);
}

export function checkRequestNames(scenario: Scenario, agent: DeclaredAgent, problems: Problems): void {
  const scope = conversationScope(scenario, { conversationId: "" });
  for (const { name, at } of agent.requestNames) {
    if (lookUp(scope, name) !== undefined) continue;
    const variables = Object.keys(scenario.variables).map((variable) => `variables.${variable}`);
    const known = suggest(name, [...Object.keys(scope.values), ...variables, ...TURN_FIELDS]);
    const hint = TURN_FIELDS.includes(name)
      ? 'only the agent\'s own "request" can read it'
      : `the scenario "${scenario.name}" does not set it in fixtures.variables; ${known}`;
    problems.add({ ...at, message: `the request reads {{${name}}}, which is not set`, hint });
  }
}

export function checkOnlyTags(scenario: Scenario, { name, onlyTags }: DeclaredAgent, problems: Problems): void {
  if (!onlyTags || scenario.tags.some((tag) => onlyTags.includes(tag))) return;
  problems.add({
    ...scenario.at,
    message: `the agent "${name}" refuses the scenario "${scenario.name}": it has none of its only_tags (${onlyTags.join(", ")})`,
    hint: 'choose scenarios with --tag or a suite\'s "tags", or tag this one if it is safe to play there',
  });
}
