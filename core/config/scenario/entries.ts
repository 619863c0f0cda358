import { anyOf } from "../../grade/assertions/any-of.ts";
import { state } from "../../grade/assertions/state.ts";
import type { Located } from "../yaml/located.ts";

/** The items of a scenario's `assertions` and of each `expect` as they are written, and the alternatives inside them. */
export function assertionEntriesIn(scenario: Located): Located[] {
  const steps = scenario.at("script").items();
  return [scenario.at("assertions"), ...steps.map((step) => step.at("expect"))]
    .flatMap((list) => (list.isList ? list.items() : list))
    .flatMap(withAlternatives);
}

/** A scenario's `state` checks as they are written. */
export function statesIn(scenario: Located): Located[] {
  return assertionEntriesIn(scenario)
    .map((entry) => entry.at(state.name))
    .filter(({ isMap }) => isMap);
}

/** The URL and the header values of each `state`. */
export function stateTemplatesIn(scenario: Located): Located[] {
  const headersOf = (check: Located) =>
    check
      .at("headers")
      .entries()
      .map(([, value]) => value);
  return statesIn(scenario).flatMap((check) => [check.at("url"), ...headersOf(check)].filter(({ isSet }) => isSet));
}

function withAlternatives(entry: Located): Located[] {
  return [entry, ...entry.at(anyOf.name).items().flatMap(withAlternatives)];
}
