import { anyOf } from "../../grade/assertions/any-of.ts";
import type { Located } from "../yaml/located.ts";

/** The items of a scenario's `assertions` and of each `expect` as they are written, and the alternatives inside them. */
export function assertionEntriesIn(scenario: Located): Located[] {
  const steps = scenario.at("script").items();
  return [scenario.at("assertions"), ...steps.map((step) => step.at("expect"))]
    .flatMap((list) => (list.isList ? list.items() : list))
    .flatMap(withAlternatives);
}

function withAlternatives(entry: Located): Located[] {
  return [entry, ...entry.at(anyOf.name).items().flatMap(withAlternatives)];
}
