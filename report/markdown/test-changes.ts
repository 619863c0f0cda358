// What the pull request did to the tests. The verdict means less without it, so one line of it is never folded.
import { byteLength, clipBytes, plural, someOf } from "../text.ts";
import { MAX_NAMES, type TestChangeView, testChangeLine } from "../view/test-changes.ts";
import { codeSpan, plainText } from "./escape.ts";
import { type MarkdownContext, shorten } from "./findings.ts";
import { lineLink, type Section } from "./layout.ts";
import { list } from "./lists.ts";

/** What fits on the one line. */
const BRIEF = { changes: 3, names: 3, detailBytes: 160 };

/** The first few changes, those that weaken the tests first, and how many of the others weaken them too. */
export function testChangeSummary(context: MarkdownContext): string | undefined {
  const { testChanges } = context.view;
  if (testChanges.length === 0) return undefined;
  const first = briefLines(context);
  const rest = testChanges.slice(first.length);
  const count = (changes: TestChangeView[]) => changes.reduce((sum, change) => sum + change.count, 0);
  const weakening = count(rest.filter(({ weakens }) => weakens));
  const more = `${plural(count(rest), "more change")}${weakening > 0 ? `, of which ${weakening} may weaken the tests` : ""}`;
  const icon = testChanges.some(({ weakens }) => weakens) ? "⚠️ " : "";
  return `${icon}**Changes to the tests:** ${[...first, ...(rest.length > 0 ? [more] : [])].join(" · ")}`;
}

/** Every change in full. It is empty if the one line left nothing out. */
export function testChangeList(context: MarkdownContext): Section {
  const { testChanges } = context.view;
  const brief = briefLines(context);
  const lines = testChanges.map((change) =>
    lineOf(change, context, MAX_NAMES, shorten(change.details.join("; "), context)),
  );
  const entries = lines.every((line, at) => line === brief[at])
    ? []
    : lines.map((line, at) => (testChanges[at]?.weakens ? `⚠️ ${line}` : line));
  const section = list("Changes to the tests", "test change", entries);
  return { ...section, share: 0.2, details: { news: "all changes to the tests" } };
}

function briefLines(context: MarkdownContext): string[] {
  return context.view.testChanges
    .slice(0, BRIEF.changes)
    .map((change) => lineOf(change, context, BRIEF.names, briefDetails(change)));
}

/** As many whole details as fit, and how many more there are. Only a first one that is too long is cut. */
function briefDetails({ details }: TestChangeView): string {
  const tooMany = details.findIndex(
    (_, at) => at > 0 && byteLength(details.slice(0, at + 1).join("; ")) > BRIEF.detailBytes,
  );
  const shown = clipBytes(details.slice(0, tooMany < 0 ? undefined : tooMany).join("; "), BRIEF.detailBytes);
  return tooMany < 0 ? shown : `${shown}; and ${details.length - tooMany} more`;
}

function lineOf(change: TestChangeView, context: MarkdownContext, maxNames: number, details: string): string {
  const names = change.scenarios.map(({ name, place }) =>
    place ? lineLink(place.file, place.line, context, name) : codeSpan(name),
  );
  return testChangeLine(change, someOf(names, maxNames), plainText(details));
}
