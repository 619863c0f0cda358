import type { TracedSpan } from "../../net/traces-protocol.ts";
import { canonicalJson } from "../../util/json.ts";
import type { SpanOf, SpanTree } from "./tree.ts";

export type CountedSpan = SpanOf<"model" | "agent">;

/**
 * The spans whose tokens add up to the trace's: one for each model call. An outer span repeats the tokens of those
 * inside it, so it counts only if none of them has any.
 */
export function countedSpans(tree: SpanTree): CountedSpan[] {
  const all = tree.ofType("model", "agent").filter(({ meaning }) => meaning.type === "model" || meaning.tokens);
  // A model that a tool calls is no part of the call that asked for the tool.
  const enclosing = (span: TracedSpan) => {
    const ancestors = tree.ancestorsOf(span);
    const tool = ancestors.findIndex(({ meaning }) => meaning?.type === "tool");
    return tool < 0 ? ancestors : ancestors.slice(0, tool);
  };
  const innermost = (spans: CountedSpan[]) => {
    const outer = new Set(spans.flatMap(enclosing));
    return spans.filter((span) => !outer.has(span));
  };
  const counted = new Set<TracedSpan>(innermost(all.filter(({ meaning }) => meaning.tokens)));
  const calls = innermost(all.filter((span) => !enclosing(span).some((outer) => counted.has(outer))));
  const toolAround = (span: TracedSpan) => tree.ancestorsOf(span).find(({ meaning }) => meaning?.type === "tool");
  const mayBeSame = (a: CountedSpan, b: CountedSpan) => {
    const [one, other] = [a.meaning.tokens, b.meaning.tokens];
    if (toolAround(a) !== toolAround(b) && a.scope === b.scope) return false;
    return !one || !other || canonicalJson(one) === canonicalJson(other);
  };
  return tree.groupRepeats(calls, mayBeSame).map((group) => group.find(({ meaning }) => meaning.tokens) ?? group[0]);
}
