// Finds an `any_of` that does not choose between alternatives as it seems to.
import { canonicalName } from "../../grade/assertions/index.ts";
import type { PlacedAssertion } from "../../grade/checks.ts";
import type { Span } from "../../types/diagnostic.ts";
import { asList, canonicalJson } from "../../util/json.ts";
import type { Finding } from "./finding.ts";

/** For one and the same item, one of each pair always holds. */
const OPPOSITES = [
  ["tool_called", "tool_not_called"],
  ["transcript_contains", "transcript_excludes"],
];

/** Searches each `any_of` among these assertions, however deep. What is inside an alternative is searched as usual. */
export function alternativesFindings(assertions: PlacedAssertion[]): (Finding & { at: Span })[] {
  return assertions.flatMap(({ alternatives, at }) => {
    if (!alternatives) return [];
    const finding = singleFinding(alternatives) ?? oppositesFinding(alternatives);
    return [...(finding ? [{ ...finding, at }] : []), ...alternativesFindings(alternatives.flat())];
  });
}

function singleFinding(alternatives: PlacedAssertion[][]): Finding | undefined {
  if (alternatives.length > 1) return undefined;
  return { message: "this has only one alternative, so all of it must hold", hint: 'start each alternative with "- "' };
}

function oppositesFinding(alternatives: PlacedAssertion[][]): Finding | undefined {
  const alone = alternatives
    .flatMap((all) => (all.length === 1 ? all : []))
    .filter(({ value }) => asList(value).length === 1);
  const itemsOf = (name: string) =>
    alone.filter((one) => canonicalName(one) === name).map(({ value }) => canonicalJson(asList(value)));
  const pair = OPPOSITES.find(([one = "", other = ""]) => itemsOf(one).some((item) => itemsOf(other).includes(item)));
  if (!pair) return undefined;
  return {
    message: `this cannot fail, because either its ${pair.join(" or its ")} holds`,
    hint: 'add to one of them what must then be true, as a second key under the same "- "',
    isCertain: true,
  };
}
